"""A person settles an item on /attention."""

from contextlib import suppress
from datetime import datetime
from enum import StrEnum

from django.utils import timezone

from decisions import access, remit, screening
from decisions.batch import Batch
from decisions.models import Decision, Escalation
from decisions.refusals import NotAllowed, Refusal, TooLate
from decisions.restoring import lifting
from decisions.stages import record, route
from decisions.states import Finding, State
from decisions.transactions import on_request
from org.access import Permission, may
from org.models import Person
from policy import store


class Resolution(StrEnum):
    HAPPENED = "happened"
    DID_NOT_HAPPEN = "did_not_happen"
    CHECK_AGAIN = "check_again"
    ASK_AGAIN = "ask_again"
    GO_ON = "go_on"
    CANCEL = "cancel"
    HARMLESS = "harmless"
    DEALT_WITH = "dealt_with"
    DISMISS = "dismiss"


# The other kinds end when their decision moves on, or their breaker or clamp is lifted.
CHOICES: dict[str, tuple[Resolution, ...]] = {
    Escalation.Kind.UNKNOWN_OUTCOME: (Resolution.CHECK_AGAIN, Resolution.HAPPENED, Resolution.DID_NOT_HAPPEN),
    Escalation.Kind.IN_DOUBT: (
        Resolution.CHECK_AGAIN,
        Resolution.HAPPENED,
        Resolution.DID_NOT_HAPPEN,
        Resolution.GO_ON,
    ),
    Escalation.Kind.RESTORED: (Resolution.DEALT_WITH,),
    Escalation.Kind.KEEPS_CHANGING: (Resolution.ASK_AGAIN, Resolution.CANCEL),
    Escalation.Kind.NO_EVIDENCE: (Resolution.ASK_AGAIN, Resolution.CANCEL),
    Escalation.Kind.SECURITY: (Resolution.HARMLESS, Resolution.CANCEL, Resolution.DEALT_WITH),
    Escalation.Kind.TOOL_FAILURE: (Resolution.DEALT_WITH,),
    Escalation.Kind.REPAIR: (Resolution.DEALT_WITH,),
    Escalation.Kind.EFFECT_GONE: (Resolution.DEALT_WITH,),
    Escalation.Kind.NO_RECEIPT: (Resolution.DEALT_WITH,),
    Escalation.Kind.ANOMALY: (Resolution.DEALT_WITH,),
    Escalation.Kind.RULE_ERROR: (Resolution.DISMISS,),
    Escalation.Kind.BUDGET: (Resolution.DISMISS,),
    Escalation.Kind.OUTREACH_CAP: (Resolution.DISMISS,),
    Escalation.Kind.DRIFT: (Resolution.DISMISS,),
    Escalation.Kind.MISSED_CADENCE: (Resolution.DISMISS,),
    Escalation.Kind.NO_CANDIDATE: (Resolution.DEALT_WITH,),
    Escalation.Kind.RUN_FAILED: (Resolution.DISMISS,),
    Escalation.Kind.NEW_SHAPE: (Resolution.DISMISS,),
}
# These rest on a person's word alone, so the receipt says what they saw or did.
NEEDS_NOTE = (Resolution.HAPPENED, Resolution.DID_NOT_HAPPEN, Resolution.GO_ON, Resolution.DEALT_WITH)
CANCELLED_ALIKE = "What else in its case held the same text was cancelled."


def choices(item: Escalation, decision: Decision | None) -> tuple[Resolution, ...]:
    offered = CHOICES.get(item.kind, ())
    if item.kind == Escalation.Kind.SECURITY and decision:
        unfit = Resolution.DEALT_WITH if decision.is_stoppable else Resolution.CANCEL
        return tuple(each for each in offered if each != unfit)
    if item.kind == Escalation.Kind.IN_DOUBT and decision and not lifting.may_go_on(decision):
        return tuple(each for each in offered if each != Resolution.GO_ON)
    return offered


def may_settle(person: Person, decision: Decision | None) -> bool:
    return may(person, Permission.SETTLE) and not (decision and remit.is_about(person, decision))


def settle(person: Person, item: Escalation, resolution: Resolution, note: str) -> Decision | None:
    """`item` comes from `access.escalations`. Nothing here sends a write that was not already authorized."""
    if item.kind == Escalation.Kind.RESTORED:
        if not may(person, Permission.LOOSEN):
            raise NotAllowed("An owner or an admin must settle this.")
        with store.changing_controls(person.tenant):
            _mark_settled(person, item, None, resolution, note, timezone.now())
            lifting.trust_again(person, note)
        return None
    if item.decision_id is None:
        _mark_settled(person, item, None, resolution, note, timezone.now())
        return None
    with on_request(item.decision_id) as (batch, decision):
        seen = screening.passages(batch, decision) if item.is_shared else set()
        _settle(batch, decision, item, resolution, person, note)
    if item.is_shared:
        _settle_alike(person, item, seen, resolution, note)
    return decision


def _settle_alike(person: Person, item: Escalation, seen: set[str], resolution: Resolution, note: str) -> None:
    """One that has since met other text, or that is not theirs to settle that way, stays open."""
    for other in access.escalations(person).filter(kind=item.kind, key=item.key, settled_at=None).order_by("id"):
        assert other.decision_id
        with suppress(Refusal), on_request(other.decision_id) as (batch, decision):
            is_moot = resolution == Resolution.CANCEL and decision.closed
            if screening.passages(batch, decision) <= seen:
                how, why = (Resolution.DEALT_WITH, note or CANCELLED_ALIKE) if is_moot else (resolution, note)
                _settle(batch, decision, other, how, person, why)


def _settle(
    batch: Batch, decision: Decision, item: Escalation, resolution: Resolution, person: Person, note: str
) -> None:
    _mark_settled(person, item, decision, resolution, note, batch.now)
    batch.note(decision, f"settled.{resolution}", note, by=person)
    _act(batch, decision, item, resolution, person, note)


def _mark_settled(
    person: Person, item: Escalation, decision: Decision | None, resolution: Resolution, note: str, now: datetime
) -> None:
    if not may_settle(person, decision):
        raise NotAllowed("Someone else must settle this.")
    if resolution not in choices(item, decision):
        raise Refusal("This item cannot be settled that way now.")
    if resolution in NEEDS_NOTE and not note.strip():
        raise Refusal("Say what you checked or did. It goes on the receipt.")
    still_open = Escalation.objects.filter(pk=item.pk, settled_at=None)
    key = "" if item.is_shared else item.key  # a hash of the text would outlive an erasure
    if not still_open.update(settled_at=now, settled_by=person, resolution=resolution, note=note, key=key):
        raise TooLate("This has already been settled.")


def _act(batch: Batch, decision: Decision, item: Escalation, resolution: Resolution, person: Person, note: str) -> None:
    match resolution:
        case Resolution.HAPPENED:
            decision.finding = Finding.SAID_APPLIED
            batch.move(decision, State.HUMAN_DECIDED, f"{person.name} found that it happened: {note}", by=person)
        case Resolution.DID_NOT_HAPPEN:
            decision.finding = Finding.SAID_NOT_APPLIED
            batch.meters.give_back(decision)
            batch.move(decision, State.FAILED, f"{person.name} found that it did not happen: {note}", by=person)
        case Resolution.CHECK_AGAIN:
            batch.move(decision, State.RECONCILING, by=person)
        case Resolution.ASK_AGAIN:
            decision.returns = decision.evidence_rounds = 0
            route.ask_a_person(batch, decision, f"{person.name} sent it back for a fresh decision.")
        case Resolution.GO_ON:
            lifting.go_on(batch, decision, person, note)
        case Resolution.CANCEL:
            if item.kind == Escalation.Kind.SECURITY:
                decision.overruled_at = batch.now  # so that the agent's next try goes to a person
            batch.move(decision, State.WITHDRAWN, f"Cancelled by {person.name}. Nothing was sent.", by=person)
        case Resolution.HARMLESS if not decision.closed:
            screening.clear(batch, decision)
        case Resolution.DEALT_WITH | Resolution.HARMLESS:
            facts = {"person": str(person.id), "item": item.kind, "resolution": resolution.value}
            batch.addenda.append(record.addendum(decision, "settlement", facts, private={"note": note}))
