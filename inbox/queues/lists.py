"""Which of a person's three lists a waiting decision is in. Each is in exactly one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Case, Count, Expression, F, Func, Q, QuerySet, TextChoices, Value, When
from django.db.models.functions import Collate
from django.utils import timezone

from decisions import absence, remit
from decisions.for_viewer import ForViewer
from decisions.models import Decision, Response
from decisions.obstacles import seats_taken
from decisions.states import AT_GATE, Block, State
from inbox.queues.grouping import Entry
from org.compiled import Given, as_array
from org.models import Person, Role
from policy import store

Kind = Response.Kind
MOST_COUNTED_IN_THE_HEADER = 100
ORDER = ("priority", "rank", "id")


class Tab(TextChoices):
    MINE = "mine"
    TEAM = "team"
    LATER = "later"


@dataclass
class Tally:
    by_tab: Counter[str] = field(default_factory=Counter)
    by_priority: Counter[tuple[str, int]] = field(default_factory=Counter)  # within each tab
    gates: set[str] = field(default_factory=set)

    def add(self, tab: str, priority: int, number: int) -> None:
        self.by_tab[tab] += number
        self.by_priority[tab, priority] += number


class Answer(NamedTuple):
    """To a decision that still waits."""

    decision: UUID
    kind: str
    person: UUID
    on_behalf_of: UUID | None
    adjudicates: bool
    stands: bool


class Lists:
    def __init__(self, person: Person) -> None:
        self._person, self._seats = person, _seats_of(person)
        self._answers = list(map(Answer._make, _answers(person)))
        approved, taken = self._standing(Kind.APPROVE), self._taken()
        sides = (each for each in self._answers if each.kind != Kind.DEFER and not each.adjudicates)
        decisions = {
            "approved": approved,
            "deferred": self._standing(Kind.DEFER) - approved,
            "took_a_side": {each.decision for each in sides if person.id in (each.person, each.on_behalf_of)},
            **{f"taken_{each.id}": {at for at, seat in taken if seat == each.id} for each in self._seats},
        }
        self._values = {name: as_array(ids) for name, ids in decisions.items()} | {"now": timezone.now()}

    def listed(self, tab: Tab) -> QuerySet[Decision]:
        """In the order in which to work."""
        return self._sorter.listed(tab)

    def entries(self, tab: Tab, skip: int, most: int) -> list[Entry]:
        return list(map(Entry._make, _entries(self._person, tab, skip, most, **self._values)))

    def count(self) -> int:
        return len(_mine(self._person, **self._values))

    def tally(self) -> Tally:
        found = Tally()
        for tab, priority, gate, number in _tally(self._person, **self._values):
            found.add(tab, priority, number)
            found.gates.add(gate)
        return found

    def search(self, matching: Q, tab: Tab, most: int) -> tuple[Tally, list[UUID]]:
        """The counts, and the first of one list. Matching text is slow, so one pass gives both."""
        first = Func(ArrayAgg("id", order_by=("rank", "id")), template=f"(%(expressions)s)[1:{most:d}]")
        rows = self._sorter.by_tab().filter(matching).values_list("tab", "priority")
        found = Tally()
        ids: list[UUID] = []
        for name, priority, number, some in sorted(rows.annotate(number=Count("*"), first=first)):
            found.add(name, priority, number)
            ids += some if name == tab else []
        return found, ids[:most]

    @cached_property
    def _sorter(self) -> "_Sorter":
        return _Sorter(self._person, lambda name: Value(self._values[name]))

    def _standing(self, kind: Kind) -> set[UUID]:
        """The decisions on which their own answer of this kind stands."""
        own = (each for each in self._answers if each.person == self._person.id)
        return {each.decision for each in own if each.kind == kind and each.stands}

    def _taken(self) -> set[tuple[UUID, UUID]]:
        """Each decision with a seat on it that an approval fills."""
        approvals = [each for each in self._answers if each.kind == Kind.APPROVE and each.stands]
        taken = {(each.decision, each.person) for each in approvals if not each.on_behalf_of}
        if by_stand_ins := [each.decision for each in approvals if each.on_behalf_of]:
            book, given = store.current(self._person.tenant), Response.objects.filter(decision__in=by_stand_ins)
            for each in given.select_related("decision", "person", "on_behalf_of"):
                taken |= {(each.decision_id, seat) for seat in seats_taken(each.decision, [each], book)}
        return taken


class _Sorter:
    """The lists as filters. `value` stands for what `Lists` has found out, by name."""

    def __init__(self, person: Person, value: Callable[[str], Expression] = Given) -> None:
        self._person, self._book, self._value = person, store.current(person.tenant), value
        waiting = Q(state__in=(*AT_GATE, State.NEEDS_EVIDENCE), closed_at=None, tenant=person.tenant_id)
        self._theirs = Q(remit.routed_to(person) | self._disputes(), waiting, ~Q(subject=person.email))
        self._later, self._mine = Q(self._among("deferred"), state__in=AT_GATE), self._approvable()

    def listed(self, tab: Tab) -> QuerySet[Decision]:
        tabs = {Tab.LATER: self._later, Tab.MINE: self._mine & ~self._later, Tab.TEAM: ~self._mine & ~self._later}
        return Decision.objects.filter(self._theirs, tabs[tab]).order_by(*ORDER)

    def by_tab(self) -> QuerySet[Any]:
        tabs = {Tab.LATER: self._later, Tab.MINE: self._mine}
        tab = Case(*(When(test, then=Value(name.value)) for name, test in tabs.items()), default=Value(Tab.TEAM.value))
        return Decision.objects.filter(self._theirs).annotate(tab=Collate(tab, "C")).order_by()

    def _among(self, name: str) -> Q:
        # A subquery, which Postgres hashes. A plan that it keeps would walk an array for each row.
        return Q(pk__in=Func(self._value(name), template="(SELECT unnest(%(expressions)s::uuid[]))"))

    def _disputes(self) -> Q:
        """Those that they would adjudicate."""
        if self._person.has_role(Role.OWNER):
            return Q(state=State.ON_HOLD)
        theirs = [name for name, gate in self._book.gates.items() if gate.adjudicator == self._person.email]
        return Q(state=State.ON_HOLD, gate__in=theirs)

    def _approvable(self) -> Q:
        """`obstacles.obstacle`, as a filter. One that is flagged stays: its reviewer can refuse it or take over."""
        person = self._person
        seats = (self._seat(each) & ~self._among(f"taken_{each.id}") for each in _seats_of(person))
        to_review = Q(*seats, _connector=Q.OR) & Q(state=State.AWAITING_HUMAN)
        keeps_to_limit = ~(remit.routed_in_own_right(person, self._book) & ~remit.within_own_limits(person, self._book))
        return Q(
            to_review | Q(self._disputes(), ~self._among("took_a_side"), keeps_to_limit),
            ~self._among("approved"),
            ~self._edited_by(person),
            ~Q(blocked_by__contains=[Block.ADVICE]),
            state__in=AT_GATE,
            deadline__gt=self._value("now"),
        )

    def _seat(self, seat: Person) -> Q:
        """`remit.approves_as`, as a filter: they could approve on this one's authority."""
        in_own_right = remit.routed_in_own_right(seat, self._book) & remit.within_own_limits(seat, self._book)
        may_stand_in = Q() if seat == self._person else Q(~Q(subject=seat.email), ~self._edited_by(seat), asked=True)
        return in_own_right & may_stand_in

    def _edited_by(self, person: Person) -> Q:
        separated = [name for name, gate in self._book.gates.items() if gate.separation]
        return Q(gate__in=separated, editors__contains=[person.id])


def _seats_of(person: Person) -> tuple[Person, ...]:
    return (person, *absence.covered_by(person))


@ForViewer
def _answers(person: Person) -> QuerySet[Any, Any]:
    """Fetched first, because a subquery for each row of a long queue costs far more."""
    seats = _seats_of(person)
    rows = Response.objects.filter(
        Q(person__in=seats) | Q(on_behalf_of__in=seats),
        kind__in=(Kind.APPROVE, Kind.REJECT, Kind.DEFER),
        decision__tenant=person.tenant_id,
        decision__state__in=AT_GATE,
    )
    return rows.annotate(stands=Q(digest=F("decision__digest"), voided_at=None)).values_list(*Answer._fields)


@ForViewer
def _entries(person: Person, tab: Tab, skip: int, most: int) -> QuerySet[Any, Any]:
    return _Sorter(person).listed(tab).values_list(*Entry._fields)[skip : skip + most]


@ForViewer
def _mine(person: Person) -> QuerySet[Any, Any]:
    return _Sorter(person).listed(Tab.MINE).values_list("priority")[:MOST_COUNTED_IN_THE_HEADER]


@ForViewer
def _tally(person: Person) -> QuerySet[Any, Any]:
    return _Sorter(person).by_tab().values_list("tab", "priority", "gate").annotate(number=Count("*"))


def count(person: Person) -> int:
    return Lists(person).count()
