"""`after`: a decision is claimed only once those that it names have succeeded."""

from collections.abc import Sequence
from uuid import UUID

from decisions.batch import Batch
from decisions.models import Decision
from decisions.states import State


def drop_doomed(batch: Batch, decisions: Sequence[Decision]) -> list[Decision]:
    """Closes each whose prerequisite can no longer succeed, and returns the rest."""
    return [decision for decision, _ in review(batch, decisions)]


def review(batch: Batch, decisions: Sequence[Decision]) -> list[tuple[Decision, bool]]:
    """As `drop_doomed`, and says of each survivor whether all of its prerequisites are done."""
    ids = {each for decision in decisions for each in decision.after}
    named = Decision.objects.filter(tenant__in=batch.in_force, id__in=ids).only("agent", "state", "finding")
    found: dict[tuple[UUID, UUID], Decision] = {(row.agent_id, row.id): row for row in named} if ids else {}
    survivors = []
    for decision in decisions:
        earlier = [row for each in decision.after if (row := found.get((decision.agent_id, each)))]
        ended_otherwise = {row.state for row in earlier if row.closed and not row.succeeded}
        if len(earlier) < len(decision.after):
            batch.move(decision, State.DENIED, "`after` names a decision that does not exist, or is another agent's.")
        elif ended_otherwise == {State.SHADOWED} and not (decision.admitted or decision.editors):
            decision.practice = True  # what follows a practice run is one too
            survivors.append((decision, False))
        elif ended_otherwise:
            batch.move(decision, State.WITHDRAWN, "An action that this one had to follow did not go ahead.")
        else:
            survivors.append((decision, all(row.succeeded for row in earlier)))
    return survivors
