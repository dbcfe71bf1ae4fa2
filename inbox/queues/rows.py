"""A waiting decision as a row of the queue, with what a reviewer should know before opening it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from django.utils import timezone

from decisions import absence, remit
from decisions.models import Decision, Response
from decisions.states import Block, State
from inbox.display import times
from inbox.display.wording import Tone
from inbox.queues import reading
from inbox.summaries import COLUMNS, Summary, slim, summarize
from org.compiled import Compiled, Given, looked_up
from org.models import Person
from policy import store
from policy.time_budget import Status

MARKED_BY = ("safe_at", "time_budget", "review", "blocked_by")
ROUTED_BY = ("tenant", "gate", "timeouts", "asked", "subject", "editors", "needs_owner")


@dataclass(frozen=True)
class Row:
    summary: Summary
    marks: list[tuple[str, Tone]]
    reader: str  # a colleague who has it open

    @property
    def id(self) -> UUID:
        return self.summary.decision.id

    @property
    def due(self) -> datetime | None:
        decision = self.summary.decision
        return min(filter(None, (decision.deadline, decision.safe_at)), default=None)

    @property
    def time_left(self) -> str:
        left = self.due - timezone.now() if self.due else timedelta()
        return times.roughly(left) if left > timedelta() else "Overdue"


@Compiled
def _waiting() -> QuerySet[Decision]:
    given = Response.objects.filter(decision=OuterRef("pk"), kind=Response.Kind.APPROVE, voided_at=None)
    approvals = Subquery(given.values(count=Func("id", function="count")), output_field=IntegerField())
    found = slim(looked_up(Decision.objects.filter(tenant=Given("tenant")), "id", "ids"))
    return found.annotate(approvals=approvals).only(*COLUMNS, *MARKED_BY, *ROUTED_BY)


def rows_of(person: Person, ids: Collection[UUID]) -> dict[UUID, Row]:
    readers, is_standing_in = reading.by_colleagues(person, ids), bool(absence.covered_by(person))
    return {
        each.decision.id: Row(
            each,
            marks=[*_marks(each), *(_stand_in(person, each.decision) if is_standing_in else ())],
            reader=readers.get(each.decision.id, ""),
        )
        for each in summarize(person, _waiting(ids=ids, tenant=person.tenant_id))
    }


def _marks(summary: Summary) -> list[tuple[str, Tone]]:
    decision, is_usual = summary.decision, summary.decision.state == State.AWAITING_HUMAN
    possible: list[tuple[object, str, Tone]] = [
        (not is_usual, summary.words.label, summary.words.tone),
        (is_usual and decision.quorum > 1, f"{vars(decision)['approvals']} of {decision.quorum} approvals", "neutral"),
        (decision.time_budget.get("status") == Status.TOO_SLOW, "Too slow", "warning"),
        (decision.review.get("is_suspect") or Block.SECURITY in decision.blocked_by, "Flagged", "failure"),
        (decision.review.get("is_partial"), "Partial", "warning"),
        (Block.ADVICE in decision.blocked_by, "Waiting for advice", "neutral"),
    ]
    return [(label, tone) for applies, label, tone in possible if applies]


def _stand_in(person: Person, decision: Decision) -> list[tuple[str, Tone]]:
    authority = remit.approves_as(person, decision, store.current(person.tenant))
    return [(f"For {authority.name}", "info")] if authority and authority != person else []
