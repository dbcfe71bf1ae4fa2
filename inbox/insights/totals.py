"""Reads the tallies that one person may count, and finds the decisions behind them."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, date, datetime, time
from functools import cached_property
from urllib.parse import urlencode
from uuid import UUID

from django.db.models import Q, QuerySet, Sum
from django.urls import reverse

from decisions import access, remit
from inbox.insights import index, marking
from inbox.insights.period import DAY, Days
from inbox.models import Tally
from org.models import Person
from policy import store

ROUTES = {"alone": "Ran alone", "asked": "Asked a person", "human_only": "Only a person", "blocked": "Blocked"}


def scope(person: Person) -> Q:
    """A reviewer counts the queues that they review, which is never more than `access.summarised`."""
    theirs = Q(tenant=person.tenant_id)
    if access.counts_everything(person):
        return theirs
    return theirs & remit.routed_in_own_right(person, store.current(person.tenant))


def summed(tallies: QuerySet[Tally]) -> Counter[str]:
    return +Counter({mark: int(count) for mark, count in tallies.values_list("mark").annotate(sum=Sum("count"))})


def under(counts: Counter[str], prefix: str) -> dict[str, int]:
    """By the rest of the mark."""
    return {mark[len(prefix) + 1 :]: count for mark, count in counts.items() if mark.startswith(f"{prefix}:")}


def steps(counts: Counter[str], stage: str) -> dict[int, int]:
    return {int(ms): count for ms, count in under(counts, f"took:{stage}").items()}


def having(marks: Collection[str], days: Days) -> Q:
    """The rows of `Measured` that have any of the marks in those days."""
    dated = [marking.on(day, mark) for mark in marks if mark in marking.DATED for day in days.each]
    if dated:
        return Q(marks__overlap=dated)
    # The ids only save reading other days' rows, so a day either side covers every time zone.
    ids = Q(pk__gte=_first_id_on(days.first - DAY), pk__lt=first_id_after(days))
    return Q(ids, marks__overlap=list(marks), day__range=(days.first, days.last))


def first_id_after(days: Days) -> UUID:
    """Nothing that `having` finds was proposed so late."""
    return _first_id_on(days.last + 2 * DAY)


def _first_id_on(day: date) -> UUID:
    return index.first_id_at(datetime.combine(day, time.min, UTC))


class Totals:
    def __init__(self, person: Person, days: Days) -> None:
        self.person, self.days = person, days
        self._tallies = Tally.objects.filter(scope(person))
        self._activity = reverse("activity")

    @cached_property
    def counts(self) -> Counter[str]:
        return summed(self._tallies.filter(self.days.in_fewest_tallies))

    @cached_property
    def daily(self) -> Counter[tuple[str, date]]:
        marks = [*marking.DATED, *(f"route:{each}" for each in ROUTES)]
        rows = self._tallies.filter(monthly=False, mark__in=marks, day__range=(self.days.first, self.days.last))
        return Counter({(mark, day): int(n) for mark, day, n in rows.values_list("mark", "day").annotate(Sum("count"))})

    def link(self, *marks: str, days: Days | None = None) -> str:
        days = days or self.days
        return f"{self._activity}?{urlencode({'counted': marks, 'first': days.first, 'last': days.last}, doseq=True)}"
