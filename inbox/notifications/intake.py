"""Reads what `decisions` has written. What it has read, and what follows from that, commit together."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, TypeVar
from uuid import uuid5

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet

from decisions.models import DisputeEntry, Escalation, Event, Question
from inbox.models import Bookmark, Handled
from inbox.notifications import following, retention
from inbox.notifications.news import Reading
from org.compiled import Compiled, among
from org.models import Person

# Rows without a counter are looked for among the latest each time, and among all that are open at each sweep.
LATEST = timedelta(seconds=15)
SWEEP_EVERY = timedelta(minutes=1)
LOCK = (0x5A750, 1)  # two numbers, which keeps it apart from the tenants' locks
_concerned = Compiled(lambda: Event.objects.filter(among("id", "ids")).values_list("decision__tenant").distinct())

Row = TypeVar("Row", Escalation, Question, DisputeEntry)


def take_in(now: datetime) -> bool:
    """Says whether more is waiting to be read. One worker reads at a time, and an idle reading writes nothing."""
    with transaction.atomic():
        if not _take_lock():
            return False
        bookmark = Bookmark.objects.first() or Bookmark()
        was = (bookmark.last_event, bookmark.gaps, bookmark.swept_at)
        ids = following.advance(bookmark, now)
        is_sweep = bookmark.swept_at is None or abs(now - bookmark.swept_at) >= SWEEP_EVERY
        reading = Reading(now)
        for (tenant_id,) in _concerned(ids=ids) if ids else ():
            reading.events(tenant_id, ids)
        floor = max(filter(None, [bookmark.since, None if is_sweep else now - LATEST]), default=None)
        for item in _new(
            Escalation.objects.filter(settled_at=None).prefetch_related("decision"), "opened_at", floor, now
        ):
            reading.notice(item.tenant_id, item)
        for question in _new(
            Question.objects.filter(answered_at=None).prefetch_related("decision"), "asked_at", floor, now
        ):
            reading.notice(question.tenant_id, question)
        # Nothing marks an entry as dealt with once the outbox has forgotten it.
        entries = DisputeEntry.objects.filter(at__gt=now - retention.KEPT / 2).select_related("dispute")
        for entry in _new(entries, "at", floor, now):
            reading.notice(entry.dispute.tenant_id, entry)
        if is_sweep:
            bookmark.swept_at = now
            for person in _new_stand_ins(now):
                reading.notice(person.tenant_id, person)
            retention.prune(now)
        if was != (bookmark.last_event, bookmark.gaps, bookmark.swept_at):
            bookmark.save()
    return len(ids) >= following.MOST_EVENTS


def _new(rows: QuerySet[Row], opened: str, floor: datetime | None, now: datetime) -> list[Row]:
    since: dict[str, Any] = {f"{opened}__gte": floor} if floor else {}
    unhandled = rows.filter(~Exists(Handled.objects.filter(id=OuterRef("pk"))), **since)
    new = list(unhandled)
    Handled.objects.bulk_create(Handled(id=row.id, at=now) for row in new)
    return new


def _new_stand_ins(now: datetime) -> Iterator[Person]:
    away = Person.objects.filter(active=True, stand_in__active=True, away_from__lte=now, away_until__gt=now)
    for person in away.select_related("stand_in__tenant"):
        absence = uuid5(person.id, f"{person.stand_in_id} {person.away_from}")
        if person.stand_in and Handled.objects.get_or_create(id=absence, defaults={"at": now})[1]:
            yield person.stand_in


def _take_lock() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s, %s)", LOCK)
        return cursor.fetchone()[0]
