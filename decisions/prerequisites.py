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
    named = Decision.objects.filter(tenant__in=batch.in_force, id__in=ids).only("tenant", "state", "finding")
    found: dict[tuple[UUID, UUID], Decision] = {(row.tenant_id, row.id): row for row in named} if ids else {}
    survivors = []
    for decision in decisions:
        earlier = [found.get((decision.tenant_id, each)) for each in decision.after]
        if None in earlier:
            batch.move(decision, State.DENIED, "`after` names a decision that does not exist.")
        elif any(row and row.closed and not row.succeeded for row in earlier):
            batch.move(decision, State.WITHDRAWN, "An action that this one had to follow did not go ahead.")
        else:
            survivors.append((decision, all(row and row.succeeded for row in earlier)))
    return survivors
