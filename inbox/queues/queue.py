"""One page of a person's inbox. Each part is worked out when a page first shows it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from decisions.models import Decision, Event
from inbox.queues import reading, search, shelves, strain
from inbox.queues.grouping import Entry, Group, grouped
from inbox.queues.lists import ORDER, Lists, Tab, Tally
from inbox.queues.place import Place
from inbox.queues.rows import Row, rows_of
from org.compiled import Compiled, among
from org.models import Person
from policy import store
from policy.priorities import ROUTINE, URGENT

PAGE_SIZE = 20
STRETCH = 250  # decisions that are grouped together
MOST_FOLDED = 3
LOOK_AHEAD = 50  # groups, for one that nobody is reading
PRIORITIES = {URGENT: "Urgent", ROUTINE: "Routine"}

_entries_of = Compiled(lambda: Decision.objects.filter(among("id", "ids")).order_by(*ORDER).values_list(*Entry._fields))
_latest_event = Compiled(lambda: Event.objects.order_by("-id").values_list("id")[:1])


class TabLink(NamedTuple):
    tab: Tab
    total: int
    query: str


@dataclass(frozen=True)
class Bundle:
    head: Row
    followers: list[Row]
    similar: list[Row]
    similar_total: int
    whole: str  # the query that unfolds it, if some of it is not shown


class Section(NamedTuple):
    title: str
    total: int
    bundles: list[Bundle]
    is_routine: bool


class Queue:
    def __init__(self, person: Person, place: Place) -> None:
        self.person, self.place = person, place

    @cached_property
    def lists(self) -> Lists:
        return Lists(self.person)

    @property
    def filters(self) -> list[search.Filter]:
        return search.filters_for(store.current(self.person.tenant), self.place)

    @cached_property
    def matching(self) -> Q:
        return search.matching(store.current(self.person.tenant), self.place)

    @cached_property
    def tally(self) -> Tally:
        return self._found[0] if self.place.filters else self.lists.tally()

    @cached_property
    def _found(self) -> tuple[Tally, list[UUID]]:
        return self.lists.search(self.matching, self.place.list, self.place.skip + STRETCH)

    @property
    def total(self) -> int:
        return self.tally.by_tab[self.place.list]

    def count_mine(self, _: Person) -> int:
        """For the header, which no filter narrows."""
        return self.lists.count() if self.place.filters else self.tally.by_tab[Tab.MINE]

    @property
    def tabs(self) -> list[TabLink]:
        return [TabLink(tab, self.tally.by_tab[tab], self.place.top(list=tab).query) for tab in Tab]

    @property
    def unfiltered(self) -> str:
        return Place(self.place.list).query

    @cached_property
    def warnings(self) -> list[str]:
        return strain.warnings(self.person, self.tally.gates)

    @cached_property
    def shelves(self) -> list[shelves.Stocked]:
        return shelves.stocked(self.person)

    @cached_property
    def _entries(self) -> list[Entry]:
        if not self.place.filters:
            return self.lists.entries(self.place.list, self.place.skip, STRETCH)
        return list(map(Entry._make, _entries_of(ids=self._found[1][self.place.skip :])))

    @cached_property
    def _folded(self) -> list[Group]:
        return grouped(self._entries)

    @cached_property
    def unfolded(self) -> list[Group]:
        """The members of the group that was asked for, each by itself."""
        if not self.place.group:
            return []
        members = next((set(each.members) for each in self._folded if self.place.group in map(str, each.members)), ())
        return [Group(each.id, each.priority) for each in self._entries if each.id in members]

    @cached_property
    def page(self) -> Page:
        return Paginator((self.unfolded or self._folded) if self.total else [], PAGE_SIZE).get_page(self.place.page)

    @property
    def previous(self) -> Place | None:
        if self.page.has_previous():
            return replace(self.place, page=self.page.previous_page_number())
        return self.place.top(skip=max(self.place.skip - STRETCH, 0)) if self.place.skip and not self.unfolded else None

    @property
    def further(self) -> Place | None:
        if self.page.has_next():
            return replace(self.place, page=self.page.next_page_number())
        end = self.place.skip + STRETCH
        return self.place.top(skip=end) if end < self.total and not self.unfolded else None

    @cached_property
    def sections(self) -> list[Section]:
        shown = [[each.head, *each.followers[:MOST_FOLDED], *each.similar[:MOST_FOLDED]] for each in self.page]
        rows = rows_of(self.person, [decision_id for ids in shown for decision_id in ids])
        return [
            Section(
                PRIORITIES[priority],
                self.tally.by_priority[self.place.list, priority],
                [self._bundle(each, rows) for each in groups],
                is_routine=priority == ROUTINE,
            )
            for priority, groups in groupby(self.page, lambda each: each.priority)
        ]

    def _bundle(self, group: Group, rows: dict[UUID, Row]) -> Bundle:
        followers, similar = ([rows[each] for each in ids[:MOST_FOLDED]] for ids in (group.followers, group.similar))
        is_cut = 1 + len(followers) + len(similar) < len(group.members)
        whole = self.place.top(skip=self.place.skip, group=str(group.head)).query if is_cut else ""
        return Bundle(rows[group.head], followers, similar, len(group.similar), whole)

    @cached_property
    def first(self) -> UUID | None:
        """On this page."""
        return _unread(self.person, list(self.page))

    def onward(self) -> "Queue":
        """Where work goes on: at the top, and never among what is a colleague's to approve."""
        place = self.place.top(list=Tab.MINE if self.place.list == Tab.TEAM else self.place.list)
        return self if place == self.place else Queue(self.person, place)

    def next_up(self, leaving: Collection[UUID]) -> UUID | None:
        return _unread(self.person, [each for each in self._folded[:LOOK_AHEAD] if each.head not in leaving])

    def follower_of(self, decision: Decision) -> UUID | None:
        """The rest of a case comes before the next one, unless it is about to fall with this."""
        is_doomed = decision.closed and not decision.succeeded
        return next((each.id for each in self._entries if decision.id in each.after and not is_doomed), None)

    @property
    def live_url(self) -> str:
        return reverse("inbox_live") + self.place.query_with(f"tenant={self.person.tenant_id}")

    @cached_property
    def stamp(self) -> str:
        """Differs whenever the page might. It is taken before the page is worked out, and costs one index look-up."""
        parts = (_latest_event(), self.person.tenant.stamp, reading.version(self.person), f"{timezone.now():%H:%M}")
        return sha256(repr(parts).encode()).hexdigest()[:16]


def _unread(person: Person, groups: list[Group]) -> UUID | None:
    readers = reading.by_colleagues(person, (each.head for each in groups))
    return next((each.head for each in groups if each.head not in readers), None)
