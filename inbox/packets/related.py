"""The other decisions that one is tied to or shares a case or target with, as far as the reader may see them."""

from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When

from decisions import access
from decisions.for_viewer import ForViewer
from decisions.models import Decision, Response
from decisions.states import SUCCEEDED, Part
from inbox.packets.packet import Packet
from inbox.summaries import Summary, slim, summarize
from org.compiled import Given, among, among_few
from org.models import Person

MOST_PRIOR = 20
MOST_TIES = 100
MOST_SHOWN = 3
_AS_CHILD: dict[str, str] = {Part.REVERSAL: "Reverses", Part.NOTICE: "Notice about", Part.MEMBER: "One copy of"}
_AS_PARENT: dict[str, str] = {Part.REVERSAL: "Reversed by", Part.NOTICE: "Notice", Part.MEMBER: "One recipient"}
_WITH_A_REASON = (Response.Kind.REJECT, Response.Kind.CORRECT, Response.Kind.STOP, Response.Kind.TAKE_OVER)


class Tie(NamedTuple):
    relation: str
    other: Summary | None  # None: not this reader's to see
    note: str = ""  # of whoever turned it down
    is_routine: bool = False  # nothing that could change an answer


@ForViewer
def _tied(person: Person) -> QuerySet[Decision]:
    tied = Q(among("id", "named")) | Q(parent=Given("id")) | Q(superseded_by=Given("id"))
    # Of a large group's copies, those that need looking at come first.
    is_routine = Case(When(state__in=SUCCEEDED, part=Part.MEMBER, then=1), default=0)
    return slim(access.visible(person).filter(tied)).order_by(is_routine, "id")[:MOST_TIES]


@ForViewer
def _prior(person: Person) -> QuerySet[Decision]:
    unshown = access.visible(person).filter(~Q(among("id", "shown")))
    alike = _newest_sharing(unshown, "case") | _newest_sharing(unshown.filter(asked=True), "target")
    refusals = Response.objects.filter(decision=OuterRef("pk"), kind__in=_WITH_A_REASON).order_by("-at")
    others = slim(Decision.objects.filter(alike))
    return others.annotate(note=Subquery(refusals.values("reason")[:1])).order_by("-id")[:MOST_PRIOR]


def _newest_sharing(decisions: QuerySet[Decision], column: str) -> Q:
    """A range, which only the column's index can sort. For a common value, Postgres would read all, newest first."""
    sharing = decisions.filter(**{f"{column}__range": (Given(column), Given(column))}).exclude(**{column: ""})
    return Q(among_few("id", sharing.order_by(column, "-id").values("id")[:MOST_PRIOR]))


def ties_of(packet: Packet) -> list[Tie]:
    decision, person = packet.decision, packet.person
    owed = dict.fromkeys(decision.after, "Follows")
    for key, relation in (
        ("holding_for", "Holding reply for"),
        ("redrafted_from", "Redrafted without credit from"),
        ("follows", "Follows"),
    ):
        if key in decision.proposal:
            owed[UUID(decision.proposal[key])] = relation
    if decision.holding_reply:
        owed[decision.holding_reply] = "Holding reply"
    named = [each for each in (decision.parent_id, decision.superseded_by_id, *owed) if each]
    found = {each.decision.id: each for each in summarize(person, _tied(person, named=named, id=decision.id))}
    return [
        *(Tie(owed.get(key) or _relation(decision, each.decision), each) for key, each in found.items()),
        *(Tie(relation, None) for key, relation in owed.items() if key not in found),
    ]


def _relation(decision: Decision, other: Decision) -> str:
    if other.id == decision.parent_id:
        return _AS_CHILD[decision.part]
    if other.parent_id == decision.id:
        return _AS_PARENT[other.part]
    return "Replaced by" if other.id == decision.superseded_by_id else "Edited from"


def prior_to(packet: Packet, ties: list[Tie]) -> list[Tie]:
    """The newest first: all of its case, and those on its target that went to a person."""
    decision = packet.decision
    if packet.is_human_only or not (decision.case or decision.target):
        return []
    shown = [decision.id, *(each.other.decision.id for each in ties if each.other)]
    rows = _prior(packet.person, case=decision.case or None, target=decision.target or None, shown=shown)
    return [
        # Revealing this decision does not reveal another.
        Tie(
            _likeness(decision, row),
            summary,
            packet.unrevealed.text(vars(row)["note"] or ""),
            is_routine=row.state in SUCCEEDED and not (row.quorum or row.amount or row.action == decision.action),
        )
        for row, summary in zip(rows, summarize(packet.person, rows), strict=True)
    ]


def shown_and_folded(ties: list[Tie]) -> tuple[list[Tie], list[Tie]]:
    telling = [each for each in ties if not each.is_routine]
    count = len(telling) if len(telling) <= MOST_SHOWN + 1 else MOST_SHOWN
    return telling[:count], [*telling[count:], *(each for each in ties if each.is_routine)]


def _likeness(decision: Decision, other: Decision) -> str:
    return "Same case" if decision.case and other.case == decision.case else "Same target"


def has_followers(packet: Packet) -> bool:
    """Whoever may see them. `~Q(after=[])` is the condition of the index."""
    decision = packet.decision
    waiting = Decision.objects.filter(~Q(after=[]), tenant=decision.tenant_id, closed_at=None)
    return waiting.filter(after__contains=[decision.id]).exists()


def earlier_params(packet: Packet) -> dict[str, Any] | None:
    """Of the version that this one was edited or redrafted from."""
    decision = packet.decision
    if not (decision.editors or "redrafted_from" in decision.proposal):
        return None
    params = access.visible(packet.person).filter(superseded_by=decision).values_list("params", flat=True).first()
    packet.mask.learn(params, ("params",))
    return params
