"""The short lists that are kept apart from what waits for approval."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet

from decisions import advice, cases, remit, spot_checks
from decisions.for_viewer import ForViewer
from decisions.models import Decision
from decisions.states import State
from inbox.summaries import Summary, slim, summarize
from org.compiled import Compiled, Given, counted, looked_up
from org.models import Person
from policy.masks import masked_text

MOST_SHOWN = 5


class Item(NamedTuple):
    summary: Summary
    row: Any  # what the shelf lists
    text: str


@dataclass(frozen=True)
class Shelf:
    name: str  # of its page's URL, and of its row's template
    title: str
    rows: Callable[[Person], QuerySet[Any]]
    text: Callable[[Any], str] = lambda row: ""

    @property
    def template(self) -> str:
        return f"inbox/shelves/{self.name}.html"


class Stocked(NamedTuple):
    shelf: Shelf
    items: list[Item]
    total: int


def _held(person: Person) -> QuerySet[Decision]:
    holding = Decision.objects.filter(tenant=person.tenant_id, state=State.HOLDING, closed_at=None)
    return holding.filter(remit.routed_to(person)).exclude(subject=person.email).only("id").order_by("deadline", "id")


def _taken_over(person: Person) -> QuerySet[Any]:
    theirs = Decision.objects.filter(remit.routed_to(person)).exclude(subject=person.email)
    return cases.taken_over(person).filter(decision__in=theirs).select_related("person").defer("text").order_by("id")


HELD = Shelf("held", "On hold", _held)
QUESTIONS = Shelf("questions", "Questions for you", advice.waiting_for, lambda question: masked_text(question.text))
SPOT_CHECKS = Shelf("spot_checks", "Spot checks", spot_checks.waiting_for)
TAKEN_OVER = Shelf("taken_over", "Taken over", _taken_over)
SHELVES = (HELD, QUESTIONS, SPOT_CHECKS, TAKEN_OVER)


_firsts = ForViewer(lambda person, shelf: shelf.rows(person)[:MOST_SHOWN])
_total = ForViewer(lambda person, shelf: counted(shelf.rows(person)))
_slim = Compiled(lambda: slim(looked_up(Decision.objects.filter(tenant=Given("tenant")), "id", "ids")))


def stocked(person: Person) -> list[Stocked]:
    """The first few of each that has any."""
    firsts = {shelf: _firsts(person, shelf) for shelf in SHELVES}
    summaries = _summaries(person, (row for rows in firsts.values() for row in rows))
    return [
        Stocked(
            shelf, _items(shelf, rows, summaries), len(rows) if len(rows) < MOST_SHOWN else _total(person, shelf)[0][0]
        )
        for shelf, rows in firsts.items()
        if rows
    ]


def items_of(person: Person, shelf: Shelf, rows: list[Any]) -> list[Item]:
    return _items(shelf, rows, _summaries(person, rows))


def _items(shelf: Shelf, rows: list[Any], summaries: dict[Any, Summary]) -> list[Item]:
    return [Item(summaries[_decision_id(row)], row, shelf.text(row)) for row in rows]


def _summaries(person: Person, rows: Iterable[Any]) -> dict[Any, Summary]:
    ids = list(map(_decision_id, rows))
    return {
        each.decision.id: each for each in summarize(person, _slim(ids=ids, tenant=person.tenant_id) if ids else ())
    }


def _decision_id(row: Any) -> Any:
    return row.id if isinstance(row, Decision) else row.decision_id
