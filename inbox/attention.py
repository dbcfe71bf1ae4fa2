"""Open escalations, each with what is known of the world outside and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Prefetch, QuerySet

from decisions import access, settling
from decisions.models import Attempt, Escalation
from decisions.settling import Resolution
from decisions.snapshots import Snapshots, Sources
from inbox.display import times, wording
from inbox.packets import evidence
from inbox.packets.packet import Packet
from org.models import Person

Kind = Escalation.Kind
PAGE_SIZE = 10


class Trouble(NamedTuple):
    label: str
    tone: wording.Tone
    next_step: str


TROUBLES: dict[str, Trouble] = {
    Kind.UNKNOWN_OUTCOME: Trouble(
        "Outcome unknown",
        "failure",
        "Look for it where it was sent, then record what you find. Until then, other actions on this target wait.",
    ),
    Kind.REPAIR: Trouble("Needs a manual fix", "failure", "Put it right at the provider, then record what you did."),
    Kind.ANOMALY: Trouble("Reserved for people", "failure", "Find out why the agent tried this. Nothing was sent."),
    Kind.KEEPS_CHANGING: Trouble("Facts keep changing", "warning", "Ask again once the facts have settled, or cancel."),
    Kind.DISAGREEMENT: Trouble(
        "Reviewers disagree", "warning", "The adjudicator or an owner who took no side decides."
    ),
    Kind.OVERDUE: Trouble("Overdue", "warning", "Decide it before it expires."),
    Kind.STUCK: Trouble("Stuck", "failure", "Tell the operator who runs Sayso. It keeps trying meanwhile."),
}
# The button, and what the page says afterwards.
RESOLUTIONS = {
    Resolution.CHECK_AGAIN: ("Check again", "Sayso is checking with the provider again."),
    Resolution.HAPPENED: ("It happened", "Recorded: it happened."),
    Resolution.DID_NOT_HAPPEN: ("It did not happen", "Recorded: it did not happen."),
    Resolution.ASK_AGAIN: ("Ask again", "It is back with its reviewers."),
    Resolution.CANCEL: ("Cancel it", "Cancelled. Nothing was sent."),
    Resolution.DEALT_WITH: ("Mark as dealt with", "Recorded as dealt with."),
}


class Choice(NamedTuple):
    value: str
    label: str
    needs_note: bool


@dataclass(frozen=True)
class Item:
    escalation: Escalation
    packet: Packet
    trouble: Trouble
    happened: list[str]
    attempts: list[str]
    records: list[evidence.Record]  # as read back, or else as they were before sending
    is_read_back: bool
    choices: list[Choice]
    may_settle: bool

    @property
    def needs_note(self) -> bool:
        return any(choice.needs_note for choice in self.choices)


def open_items(person: Person) -> QuerySet[Escalation]:
    return access.escalations(person).filter(settled_at=None).order_by("opened_at", "id")


def count(person: Person) -> int:
    return open_items(person).count()


def with_details(escalations: QuerySet[Escalation]) -> QuerySet[Escalation]:
    unshown = ("params", "proposal", "intent", "changes", "scores", "precheck__inputs")
    attempts = Prefetch("decision__attempts", Attempt.objects.defer("reply").order_by("number"))
    return (
        escalations.select_related("decision__agent", "decision__precheck")
        .defer(*(f"decision__{column}" for column in unshown))
        .prefetch_related(attempts)
    )


def describe(person: Person, escalations: Sequence[Escalation]) -> list[Item]:
    snapshots = Snapshots(map(_last_known, escalations))
    return [_item(person, escalation, snapshots) for escalation in escalations]


def _last_known(escalation: Escalation) -> Sources:
    decision = escalation.decision
    attempts = list(decision.attempts.all())
    return decision.verification.get("sources") or (attempts[0].before if attempts else {})


def _item(person: Person, escalation: Escalation, snapshots: Snapshots) -> Item:
    decision, packet = escalation.decision, Packet(person, escalation.decision)
    reasons = [] if escalation.kind in (Kind.OVERDUE, Kind.STUCK) else decision.reasons
    if escalation.summary not in reasons:
        reasons = [escalation.summary, *(reason for reason in reasons if reason not in escalation.summary)]
    return Item(
        escalation,
        packet,
        TROUBLES[escalation.kind],
        happened=reasons,
        attempts=[
            f"{times.clock(each.started_at)}. {each.detail or 'No answer yet.'}" for each in decision.attempts.all()
        ],
        records=evidence.records(packet.values, _last_known(escalation), snapshots),
        is_read_back=bool(decision.verification.get("sources")),
        choices=[
            Choice(each, RESOLUTIONS[each][0], each in settling.NEEDS_NOTE)
            for each in settling.CHOICES.get(escalation.kind, ())
            # There is no provider to ask about a tool that the agent ran.
            if not (each == Resolution.CHECK_AGAIN and packet.is_cooperative)
        ],
        may_settle=settling.may_settle(person, decision),
    )
