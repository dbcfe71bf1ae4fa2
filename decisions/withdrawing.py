"""An agent takes back what it proposed."""

from uuid import UUID

from decisions.models import Decision
from decisions.refusals import TooLate
from decisions.states import State
from decisions.transactions import on_request


def withdraw(decision_id: UUID, reason: str) -> Decision:
    with on_request(decision_id) as (batch, decision):
        said = "Withdrawn by the agent" + (f": {reason}" if reason else ".")
        if decision.state == State.ON_HOLD:
            # Or it could drop a rejection, and try again for a different reviewer.
            decision.overruled_at = batch.now
            batch.move(decision, State.REJECTED, said, "A reviewer’s rejection stands.")
        elif decision.is_stoppable:
            batch.move(decision, State.WITHDRAWN, said)
        elif decision.state != State.WITHDRAWN:
            raise TooLate(f"It cannot be withdrawn: it is {decision.state}.")
    return decision
