"""What reviewers corrected, and the rule that an admin might start from. A correction itself changes no rule."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from decisions import access
from decisions.models import Decision, Response, SpotCheck
from inbox.admin.forms.base import Entry
from org.models import Person
from policy import store
from policy.definitions import Class
from policy.masks import masked_text

RECENT_DAYS = 90
WORDS: dict[str, str] = {
    Response.Kind.REJECT: "Rejected",
    Response.Kind.EDIT: "Edited",
    Response.Kind.UNDO: "Undone",
    Response.Kind.CORRECT: "Corrected",
    SpotCheck.Outcome.WRONG: "Found wrong in a spot check",
}


class Correction(NamedTuple):
    at: datetime
    what: str
    by: str
    note: str
    decision_id: UUID
    title: str
    can_have_a_rule: bool  # its action is still registered


def recent(person: Person, now: datetime, action: str = "") -> QuerySet[Any, Any]:
    """Newest first, as rows for `described`."""
    responses, checks = _sources(person, now, action)
    of_decision = ("person__name", "decision", "decision__action")
    return (
        responses.values_list("at", "kind", "reason", *of_decision)
        .union(checks.values_list("checked_at", "outcome", "note", *of_decision), all=True)
        .order_by("-at", "decision")
    )


def corrected_actions(person: Person, now: datetime) -> list[str]:
    responses, checks = (each.values_list("decision__action", flat=True) for each in _sources(person, now, ""))
    return sorted(responses.union(checks))


def _sources(person: Person, now: datetime, action: str) -> tuple[QuerySet[Response], QuerySet[SpotCheck]]:
    decisions = access.visible(person).filter(action=action) if action else access.visible(person)
    since = now - timedelta(days=RECENT_DAYS)
    return (
        Response.objects.filter(decision__in=decisions, kind__in=WORDS, at__gte=since),
        SpotCheck.objects.filter(decision__in=decisions, outcome=SpotCheck.Outcome.WRONG, checked_at__gte=since),
    )


def described(rows: Iterable[Any], person: Person) -> Iterator[Correction]:
    actions = store.current(person.tenant).actions
    for at, kind, note, by, decision_id, action in rows:
        title = actions[action].definition.title if action in actions else action
        yield Correction(at, WORDS[kind], by, masked_text(note), decision_id, title, can_have_a_rule=action in actions)


def starting_rule(decision: Decision) -> Entry:
    """It takes only the action and the id: rules are kept for ever, and agents read them."""
    return {
        "id": f"ask-{decision.action[:80]}-{decision.id.hex[-8:]}",
        "actions": [decision.action],
        "class": Class.PROPOSE_CONFIRM.value,
        "always_ask": True,
        "reason": f"A person checks these first, since decision {decision.id}.",
    }
