"""Matters that only a person decides: those that someone asked about, and those that were brought to them."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from decisions import asking
from decisions.for_viewer import counter
from decisions.models import HumanRequest
from decisions.runs import requesting
from decisions.states import State
from inbox.addressees import names_of
from inbox.display.wording import Words
from inbox.forms import StorableText
from inbox.tenant_form import TenantForm
from org.models import Person, Role
from policy import store
from policy.actions import Action, matches
from policy.rulebook import Rulebook

PAGE_SIZE = 10
DOUBLE_TAP = timedelta(minutes=1)

GATHERING = Words("Gathering the facts", "info", "An agent gathers the facts, and then it goes to whoever decides.")
LAPSED = Words("Lapsed", "neutral", "No agent gathered the facts in time. You can ask again.")
# By the state of its packet.
STAGES: dict[str, Words] = {
    State.PACKET_PREPARED: Words("Needs a decision", "info", "It is with {who}."),
    State.HUMAN_DECIDED: Words("Decided", "success", "It was with {who}, and a decision is recorded."),
    State.EXPIRED: Words("Nobody decided", "neutral", "It was with {who}, and time ran out. You can ask again."),
    State.WITHDRAWN: Words("Cancelled", "neutral", "It could not go ahead as it stood. You can ask again."),
}


class Matter(NamedTuple):
    name: str
    title: str
    answered_by: str


@dataclass(frozen=True)
class Row:
    request: HumanRequest
    title: str
    words: Words
    packet_id: UUID | None


def matters(person: Person) -> list[Matter]:
    book = store.current(person.tenant)
    # Whom it is about is known only once an agent has made the packet.
    found = [
        (action, asking.who_answers(book, person, action, ""), asking.who_answers(book, person, action, person.email))
        for action in asking.matters(book)
    ]
    names = names_of(person, (email for _, usual, if_own in found for email in (usual, if_own)))
    return [
        Matter(action.name, action.definition.title, _answered_by(book, action, names[usual], names[if_own]))
        for action, usual, if_own in found
    ]


def _answered_by(book: Rulebook, action: Action, usual: str, if_own: str) -> str:
    if not any(matches(action.name, charter) for charter in book.charters.values()):
        return f"No agent gathers the facts for this, so speak to {if_own} directly."
    return f"Goes to {usual}." if usual == if_own else f"Goes to {usual}, or to {if_own} if it is about you."


def _brought_to(person: Person) -> QuerySet[HumanRequest]:
    theirs = Q(packet__assignee__in=[person.email, *([""] if person.has_role(Role.OWNER) else [])])
    found = HumanRequest.objects.filter(theirs, tenant=person.tenant_id, packet__tenant=person.tenant_id)
    return found.exclude(packet__subject=person.email)


count = counter(lambda person: _brought_to(person).filter(packet__state=State.PACKET_PREPARED, packet__closed_at=None))


def brought_to(person: Person) -> list[Row]:
    """All that wait, oldest first, and then the latest that are over."""
    found = _staged(_brought_to(person)).select_related("person")
    over = found.filter(packet__closed_at__isnull=False).order_by("-at")[:PAGE_SIZE]
    return _rows(person, [*found.filter(packet__closed_at=None).order_by("at"), *over])


def asked_by(person: Person, page_number: str | None) -> tuple[Page, list[Row]]:
    own = _staged(HumanRequest.objects.filter(person=person)).order_by("-at")
    page = Paginator(own, PAGE_SIZE).get_page(page_number)
    return page, _rows(person, list(page))


def _staged(requests: QuerySet[HumanRequest]) -> QuerySet[HumanRequest]:
    """With no more of each packet than where it stands, since an asker may not see it."""
    return requests.annotate(packet_pk=F("packet__id"), state=F("packet__state"), assignee=F("packet__assignee"))


def _rows(person: Person, requests: list[Any]) -> list[Row]:
    actions, oldest_live = store.current(person.tenant).actions, timezone.now() - asking.LASTS
    names = names_of(person, (each.assignee or "" for each in requests))
    rows = []
    for each in requests:
        words = STAGES.get(each.state, GATHERING if each.at > oldest_live else LAPSED)
        words = words._replace(sentence=words.sentence.format(who=names[each.assignee or ""]))
        title = actions[each.action].definition.title if each.action in actions else each.action
        rows.append(Row(each, title, words, each.packet_pk))
    return rows


class AskForm(TenantForm):
    matter = StorableText(max_length=100, error_messages={"required": "Choose what it is about."})
    text = StorableText(
        label="What would you like?",
        max_length=asking.LONGEST_TEXT,
        help_text=(
            "An agent reads this to gather the facts. "
            "Owners, admins and auditors can read it too, even if it is about them."
        ),
        widget=forms.Textarea({"rows": 4}),
    )

    def save(self) -> bool:
        return self.submit(self._ask)

    def _ask(self, given: dict[str, Any]) -> None:
        now = timezone.now()
        same = HumanRequest.objects.filter(person=self.person, action=given["matter"], text=given["text"])
        if not same.filter(at__gt=now - DOUBLE_TAP).exists():
            requesting.bring_up(self.person, given["matter"], given["text"], now)
