"""Reads what `decisions` has written. What it has read, and what follows from that, commit together."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TypeVar
from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from decisions.models import DisputeEntry, Escalation, Event, Question
from inbox.models import Bookmark, Handled
from inbox.notifications import following, retention
from inbox.notifications.news import Reading
from org.compiled import Compiled, Given, among
from org.models import Person

# Rows without a counter are looked for among the latest each time, and among all that are open at each sweep.
LATEST = timedelta(seconds=15)
SWEEP_EVERY = timedelta(minutes=1)
EVER = datetime.fromtimestamp(0, UTC)
LOCK = (0x5A750, 1)
_concerned = Compiled(lambda: Event.objects.filter(among("id", "ids")).values_list("decision__tenant").distinct())
_bookmark = Compiled(lambda: Bookmark.objects.order_by("pk")[:1])
_escalations = Compiled(lambda: _unhandled(Escalation.objects.filter(settled_at=None), "opened_at"))
_questions = Compiled(lambda: _unhandled(Question.objects.filter(answered_at=None), "asked_at"))
_entries = Compiled(lambda: _unhandled(DisputeEntry.objects.all(), "at"))

Row = TypeVar("Row", Escalation, Question, DisputeEntry)


def take_in(now: datetime) -> bool:
    """Says whether more is waiting to be read. One worker reads at a time, and an idle reading writes nothing."""
    with transaction.atomic():
        if not following.take_lock(LOCK):
            return False
        [bookmark] = _bookmark() or [Bookmark()]
        was = (bookmark.last_event, bookmark.gaps, bookmark.swept_at)
        ids = following.advance(bookmark, now)
        is_sweep = bookmark.swept_at is None or abs(now - bookmark.swept_at) >= SWEEP_EVERY
        reading = Reading(now)
        for (tenant_id,) in _concerned(ids=ids) if ids else ():
            reading.events(tenant_id, ids)
        floor = max(bookmark.since or EVER, EVER if is_sweep else now - LATEST)
        for item in _new(Escalation.objects.prefetch_related("decision"), _escalations(floor=floor), now):
            reading.notice(item.tenant_id, item)
        for question in _new(Question.objects.prefetch_related("decision"), _questions(floor=floor), now):
            reading.notice(question.tenant_id, question)
        # Nothing marks an entry as dealt with once the outbox has forgotten it.
        entries = _entries(floor=max(floor, now - retention.KEPT / 2))
        for entry in _new(DisputeEntry.objects.select_related("dispute"), entries, now):
            reading.notice(entry.dispute.tenant_id, entry)
        if is_sweep:
            bookmark.swept_at = now
            for person in _new_stand_ins(now):
                reading.notice(person.tenant_id, person)
            retention.prune(now)
        if was != (bookmark.last_event, bookmark.gaps, bookmark.swept_at):
            bookmark.save()
    return len(ids) >= following.MOST_EVENTS


def _unhandled(rows: QuerySet[Row], opened: str) -> QuerySet[Row, tuple[UUID]]:
    handled = Exists(Handled.objects.filter(id=OuterRef("pk")))
    return rows.filter(~handled, **{f"{opened}__gte": Given("floor")}).values_list("id")


def _new(rows: QuerySet[Row], unhandled: list[tuple[UUID]], now: datetime) -> list[Row]:
    if not unhandled:
        return []
    new = list(rows.filter(id__in=[key for (key,) in unhandled]))
    Handled.objects.bulk_create(Handled(id=row.id, at=now) for row in new)
    return new


def _new_stand_ins(now: datetime) -> Iterator[Person]:
    away = Person.objects.filter(active=True, stand_in__active=True, away_from__lte=now, away_until__gt=now)
    for person in away.select_related("stand_in__tenant"):
        absence = uuid5(person.id, f"{person.stand_in_id} {person.away_from}")
        if person.stand_in and Handled.objects.get_or_create(id=absence, defaults={"at": now})[1]:
            yield person.stand_in
