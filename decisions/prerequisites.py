"""`after`: a decision is claimed only once those that it names have succeeded."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from decisions import stopgaps
from decisions.batch import Batch
from decisions.models import Decision
from decisions.states import AT_GATE, State
from org.compiled import Compiled, among, looked_up


@Compiled
def _named() -> QuerySet[Decision]:
    named = looked_up(Decision.objects.filter(among("tenant", "tenants")), "id", "ids")
    return named.only("agent", "state", "finding", "action", "overruled_at")


def drop_doomed(batch: Batch, decisions: Sequence[Decision]) -> list[Decision]:
    """Closes each whose prerequisite can no longer succeed, and returns the rest."""
    return [decision for decision, _ in review(batch, decisions)]


def review(batch: Batch, decisions: Sequence[Decision]) -> list[tuple[Decision, bool]]:
    """As `drop_doomed`, and says of each survivor whether all of its prerequisites are done."""
    ids = {each for decision in decisions for each in decision.after}
    ids |= {UUID(each.proposal[tie]) for each in decisions for tie in each.proposal.keys() & {"holding_for", "follows"}}
    named = _named(tenants=batch.in_force, ids=ids) if ids else []
    found: dict[tuple[UUID, UUID], Decision] = {(row.agent_id, row.id): row for row in named}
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
            _withdraw(batch, decision, earlier)
        elif (held_for := decision.proposal.get("holding_for")) and _is_answered(
            found[decision.agent_id, UUID(held_for)]
        ):
            batch.move(decision, State.WITHDRAWN, "The case was decided, so the customer needs no holding reply.")
        elif (followed := decision.proposal.get("follows")) and found[decision.agent_id, UUID(followed)].overruled_at:
            batch.move(decision, State.WITHDRAWN, "The action that this one follows was undone.")
        else:
            survivors.append((decision, all(row.succeeded for row in earlier)))
    return survivors


def _is_answered(decision: Decision) -> bool:
    return decision.state not in (*AT_GATE, State.NEEDS_EVIDENCE, State.PROPOSED, State.EXPIRED, State.FAILED_SAFE)


def _withdraw(batch: Batch, decision: Decision, earlier: Sequence[Decision]) -> None:
    fallen = [row for row in earlier if row.closed and not row.succeeded]
    book, reasons = batch.book(decision), ["An action that this one had to follow did not go ahead."]
    if all(book.is_credit(row.action) and row.state in (State.REJECTED, State.EXPIRED) for row in fallen):
        rest = [str(row.id) for row in earlier if row not in fallen]
        reasons += stopgaps.redraft_without_credit(batch, decision, after=rest)
    batch.move(decision, State.WITHDRAWN, *reasons)
