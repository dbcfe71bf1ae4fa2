"""Actions with no connection: the agent claims one, runs its own tool and reports."""

from typing import Literal
from uuid import UUID

from connectors.interface import Outcome, Written
from decisions import prerequisites
from decisions.batch import Batch, on_request
from decisions.models import Decision
from decisions.refusals import TooLate
from decisions.stages import claim, send
from decisions.stages.observe import Observation
from decisions.states import Finding, State
from policy.precheck import PAUSES

Report = Literal["applied", "not_applied", "unknown"]
OUTCOMES = {"applied": Outcome.APPLIED, "not_applied": Outcome.NOT_APPLIED, "unknown": Outcome.UNKNOWN}


def claim_tool(decision_id: UUID, claim_id: str | None) -> Decision:
    """Grants the decision to one caller, once. The same `claim_id` gets the same grant while it is unreported."""
    with on_request(decision_id) as (batch, decision):
        # Under the switch it is left as it is, so that the agent can claim it the moment that it comes down.
        is_open = _is_cooperative(batch, decision) and batch.switch(decision, batch.action(decision)) not in PAUSES
        granted = is_open and (_repeats(batch, decision, claim_id) or _claim(batch, decision, claim_id))
    # Outside the transaction: a refused claim may have withdrawn the decision, and that must commit.
    if not granted:
        waiting = "It waits for the switch, for its target or for the actions that it follows."
        why = [waiting] if decision.state == State.READY else decision.reasons
        raise TooLate(" ".join([f"It cannot be claimed now: it is {decision.state}.", *why]))
    return decision


def _is_cooperative(batch: Batch, decision: Decision) -> bool:
    return bool(decision.action_version_id) and batch.action(decision).is_cooperative


def _repeats(batch: Batch, decision: Decision, claim_id: str | None) -> bool:
    return decision.state == State.EXECUTING and batch.attempts.of(decision)[-1].claim_id == claim_id


def _claim(batch: Batch, decision: Decision, claim_id: str | None) -> bool:
    if decision.state != State.READY:
        return False
    free = [each for each, is_free in prerequisites.review(batch, [decision]) if is_free]
    holders = claim.take_targets(batch, free)
    for checked, row in claim.cleared(batch, [(each, Observation()) for each in holders]):
        if batch.action(decision).is_cooperative:
            claim.start_attempt(batch, checked, row, claim_id=claim_id or "")
            batch.wait(decision, batch.now + batch.action(decision).definition.report_within)
            return True
    return False


def report(decision_id: UUID, result: Report) -> Decision:
    with on_request(decision_id) as (batch, decision):
        attempts = batch.attempts.of(decision)
        if not attempts or not _is_cooperative(batch, decision):
            raise TooLate("There is no claim to report on.")
        attempt, outcome = attempts[-1], OUTCOMES[result]
        if attempt.reported and attempt.outcome == outcome:
            return decision
        if attempt.outcome not in ("", Outcome.UNKNOWN):
            raise TooLate(f"It is already closed as {decision.state}.")
        detail = f"The agent reported “{result}”."
        send.end(batch, attempt, Written(outcome, detail), reported=True)
        if decision.closed:  # a person settled it in the meantime
            send.arrived_late(batch, decision, attempt)
        elif outcome == Outcome.APPLIED:
            decision.finding = Finding.SAID_APPLIED
            batch.move(decision, State.REPORTED, "The agent says that its tool ran. Sayso cannot confirm it.")
        elif outcome == Outcome.NOT_APPLIED:
            decision.finding = Finding.SAID_NOT_APPLIED
            batch.move(decision, State.FAILED, "The agent says that its tool did not run.")
        elif decision.state == State.EXECUTING:
            send.become_unknown(batch, decision, detail)
    return decision
