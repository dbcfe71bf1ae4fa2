"""Disputes in plain words."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from decisions.disputes import access, actions
from decisions.for_viewer import ForViewer, counter
from decisions.models import Decision, Dispute, DisputeEntry
from inbox.display.wording import Words
from inbox.me import actions as shown
from inbox.me import facts
from org.models import Person
from policy import store

Kind, State = DisputeEntry.Kind, Dispute.State

STATES: dict[str, Words] = {
    State.OPEN: Words("Disputed", "warning", ""),
    State.CORRECTED: Words("Corrected", "success", "It was found to be wrong, and the correction has a receipt."),
    State.STANDS: Words("It stands", "neutral", "It was looked at again, and it stands."),
    State.WITHDRAWN: Words("Withdrawn", "neutral", "The dispute was withdrawn."),
}
STEPS: dict[str, str] = {
    Kind.OPENED: "said that this is wrong",
    Kind.REPLIED: "replied",
    Kind.PASSED_ON: "passed it on",
    Kind.APPEALED: "appealed",
    Kind.CORRECTED: "corrected it",
    Kind.STANDS: "answered that it stands",
    Kind.WITHDRAWN: "withdrew",
}

count = counter(lambda person: Dispute.objects.filter(resolver=person, state=State.OPEN))
_any_one = ForViewer(lambda person: access.visible(person).values_list("id")[:1])


def has_any(person: Person) -> bool:
    return bool(_any_one(person))


def listed(person: Person) -> QuerySet[Dispute]:
    """The open ones first."""
    disputes = access.visible(person).select_related("person__tenant", "resolver", "fact")
    return disputes.order_by("-closed_at", "due_at")


def title_of(dispute: Dispute) -> str:
    if dispute.decision_id is None:
        return "A fact"
    version = Decision.objects.filter(id=dispute.decision_id).values_list("action_version", flat=True).first()
    return store.version(version).definition.title if version else "An action"


def story(dispute: Dispute) -> dict[str, Any]:
    """Both sides see the matter as the person does."""
    entries = dispute.entries.select_related("author", "receipt").defer("receipt__text").order_by("id")
    decisions = list(shown.whole(Decision.objects.filter(id=dispute.decision_id))) if dispute.decision_id else []
    return {
        "dispute": dispute,
        "words": STATES[dispute.state],
        "row": next(iter(facts.rows(dispute.person, [dispute.fact] if dispute.fact else [])), None),
        "action": next(iter(shown.shown_to(dispute.person, decisions)), None),
        "thread": [(entry, STEPS[entry.kind]) for entry in entries],
        "appeal_ends": actions.appeal_ends(dispute, timezone.now()),
    }


def take_step(person: Person, dispute: Dispute, do: str, text: str, replacement: str) -> None:
    steps: dict[str, Callable[[Person, Dispute, str], None]] = {
        "reply": actions.reply,
        "stand": actions.let_stand,
        "withdraw": actions.withdraw,
        "appeal": actions.appeal,
    }
    if do in steps:
        steps[do](person, dispute, text)
    else:
        actions.correct(person, dispute, text, replacement)
