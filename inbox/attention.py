"""Open escalations, each with what is known of the world outside and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import (
    Case,
    F,
    Func,
    IntegerField,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    TextField,
    When,
)
from django.db.models.functions import Cast, Collate
from django.db.models.lookups import IsNull
from django.urls import reverse

from decisions import access, looking, settling
from decisions.for_viewer import ForViewer
from decisions.models import Attempt, Decision, Escalation
from decisions.runs import access as run_access
from decisions.settling import Resolution
from decisions.snapshots import Sources
from inbox.addressees import names_of
from inbox.display import times, wording
from inbox.display.troubles import LEVELS, RESOLUTIONS, TROUBLES, Trouble
from inbox.packets import evidence
from inbox.packets.packet import Packet, read_together
from inbox.packets.related import Tie
from inbox.summaries import Summary, slim, summarize
from org.access import Permission, may
from org.models import Person

Kind = Escalation.Kind
PAGE_SIZE = 10
_IS_SHARED = Q(kind=Kind.SECURITY) & ~Q(key="")
_SAID_BY_THE_SUMMARY = (
    Kind.OVERDUE,
    Kind.STUCK,
    Kind.HUMAN_REQUEST,
    Kind.SECURITY,
    Kind.TOO_SLOW,
    Kind.EFFECT_GONE,
    Kind.NO_RECEIPT,
)
MOST_AFFECTED = 200  # for a whole page


class Choice(NamedTuple):
    value: str
    label: str
    needs_note: bool


class Link(NamedTuple):
    label: str
    url: str


@dataclass(frozen=True)
class About:
    """What is known of the decision that an item is about."""

    packet: Packet
    attempts: list[str]
    records: list[evidence.Record]  # as read back, or else as they were before sending
    is_read_back: bool
    affected: list[Tie]  # the open decisions of its case, and those that follow it

    @property
    def state(self) -> wording.Words:
        return wording.STATES[self.packet.decision.state]


@dataclass(frozen=True)
class Item:
    escalation: Escalation
    about: About | None  # None: the tenant
    addressee: str
    happened: list[str]
    choices: list[Choice]
    may_settle: bool
    link: Link | None

    @property
    def trouble(self) -> Trouble:
        return TROUBLES[self.escalation.kind]

    @property
    def level(self) -> str:
        return LEVELS[self.escalation.level]

    @property
    def needs_note(self) -> bool:
        return any(choice.needs_note for choice in self.choices)


def open_items(person: Person) -> QuerySet[Escalation]:
    """The time-critical first, those with no decision last, and otherwise oldest first."""
    is_pressing = Q(kind__in=[kind for kind, level in Escalation.LEVELS.items() if level == "E1"])
    urgency = Case(When(is_pressing, then=0), When(decision=None, then=2), default=1)
    items = access.escalations(person).filter(settled_at=None)
    return items.filter(~_IS_SHARED | Q(id__in=_first_of_each_text(items))).order_by(urgency, "opened_at", "id")


def _first_of_each_text(items: QuerySet[Escalation]) -> QuerySet[Escalation, Any]:
    """The same text in one case is listed once, with the first of its decisions that is still open."""
    # To join them, Postgres may read every decision.
    closed_at = Subquery(Decision.objects.filter(pk=OuterRef("decision")).values("closed_at"))
    return items.filter(_IS_SHARED).order_by("key", IsNull(closed_at, False), "id").distinct("key").values("id")


@ForViewer
def _count(person: Person) -> QuerySet[Any, tuple[int]]:
    shown_as = Case(When(_IS_SHARED, then="key"), default=Cast("id", TextField()))
    number = Func(Collate(shown_as, "C"), template="count(DISTINCT %(expressions)s)", output_field=IntegerField())
    return access.escalations(person).filter(settled_at=None).values_list(number)


def count(person: Person) -> int:
    """Of `open_items`, by a plainer query, since every page shows it."""
    return _count(person)[0][0]


def with_details(escalations: QuerySet[Escalation]) -> QuerySet[Escalation]:
    unshown = ("scores", "supplied", "precheck__inputs")
    attempts = Prefetch("decision__attempts", Attempt.objects.defer("reply").order_by("number"))
    return (
        escalations.select_related("decision__agent", "decision__precheck")
        .defer(*(f"decision__{column}" for column in unshown))
        .prefetch_related(attempts)
    )


def in_detail(escalations: Sequence[Escalation]) -> list[Escalation]:
    """One page, once it is chosen, so that the rest are sorted without their decisions."""
    found = with_details(Escalation.objects.all()).in_bulk([each.id for each in escalations])
    return [found[each.id] for each in escalations]


def describe(person: Person, escalations: Sequence[Escalation]) -> list[Item]:
    decisions = list(dict.fromkeys(each.decision for each in escalations if each.decision))
    looking.note_decisions(person, decisions)
    packets, nearby = read_together(person, decisions, map(_last_known, decisions)), _open_nearby(person, decisions)
    abouts: dict[UUID | None, About] = {each.decision.id: _about(each, nearby) for each in packets}
    names = names_of(person, (each.addressee for each in escalations))
    return [_item(person, each, names[each.addressee], abouts.get(each.decision_id)) for each in escalations]


def _open_nearby(person: Person, decisions: Sequence[Decision]) -> list[Summary]:
    if not decisions:
        return []
    in_a_case = Q(case__in={each.case for each in decisions if each.case}) & ~Q(case="")
    following = Q(after__overlap=[each.id for each in decisions]) & ~Q(after=[])
    found = slim(access.visible(person).filter(in_a_case | following, closed_at=None)).annotate(
        follows=F("after"), in_case=F("case")
    )
    return summarize(person, found.order_by("id")[:MOST_AFFECTED])


def _last_known(decision: Decision) -> Sources:
    attempts = list(decision.attempts.all())
    return decision.verification.get("sources") or (attempts[0].before if attempts else {})


def _item(person: Person, escalation: Escalation, addressee: str, about: About | None) -> Item:
    decision = escalation.decision
    reasons = decision.reasons if decision and escalation.kind not in _SAID_BY_THE_SUMMARY else []
    if escalation.summary not in reasons:
        reasons = [escalation.summary, *(reason for reason in reasons if reason not in escalation.summary)]
    return Item(
        escalation,
        about,
        addressee,
        happened=reasons,
        choices=[
            Choice(each, RESOLUTIONS[each][0], each in settling.NEEDS_NOTE)
            for each in settling.choices(escalation, decision)
            # There is no provider to ask about a tool that the agent ran.
            if not (each == Resolution.CHECK_AGAIN and about and about.packet.is_cooperative)
        ],
        may_settle=settling.may_settle(person, decision),
        link=_where_to_act(person, escalation),
    )


def _about(packet: Packet, nearby: Sequence[Summary]) -> About:
    decision, snapshots = packet.decision, packet.snapshots
    packet.unrevealed.text("\n".join(each.detail for each in decision.attempts.all()))  # so that a reveal is offered
    return About(
        packet,
        attempts=[
            f"{times.clock(each.started_at)}. {each.detail or 'No answer yet.'}" for each in decision.attempts.all()
        ],
        records=evidence.records(packet.values, _last_known(decision), snapshots),
        is_read_back=bool(decision.verification.get("sources")),
        affected=[Tie(relation, each) for each in nearby if (relation := _relation(decision, each.decision))],
    )


def _relation(decision: Decision, other: Decision) -> str:
    """`other` is masked, so its case is compared as `in_case` has it."""
    if decision.id in vars(other)["follows"]:
        return "Waits for it"
    return "Same case" if other != decision and decision.case and decision.case == vars(other)["in_case"] else ""


def _where_to_act(person: Person, escalation: Escalation) -> Link | None:
    if escalation.run_id and run_access.visible(person).filter(pk=escalation.run_id).exists():
        return Link("See the run", reverse("run", args=[escalation.run_id]))
    match escalation.kind:
        case Kind.RULE_ERROR if escalation.key.startswith("standing/"):
            return Link("See standing authorizations", reverse("standing"))
        case Kind.RULE_ERROR if may(person, Permission.ADMINISTER):
            return Link("Edit the rules", reverse("admin:index"))
        case Kind.BUDGET | Kind.OUTREACH_CAP:
            return Link("See budgets", f"{reverse('status')}#budgets")
        case Kind.NO_RECEIPT if may(person, Permission.OVERSEE):
            return Link("See all differences", reverse("audit_providers"))
        case Kind.RESTORED if may(person, Permission.ADMINISTER):
            return Link("Review suspended tokens", reverse("connect_suspended"))
        case Kind.OUTAGE:
            return Link("See connections", f"{reverse('status')}#connections")
        case Kind.CLAMP | Kind.DRIFT:
            return Link("See its track record", reverse("agents"))
    return None
