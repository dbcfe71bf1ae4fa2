"""Reads what `decisions` has written. What it has read, and what follows from that, commit together."""

import logging
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypeVar
from uuid import UUID, uuid5

from django.contrib.postgres.aggregates import ArrayAgg
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, Min, Model, OuterRef, Q, QuerySet

from decisions.logs import without_message
from decisions.models import DisputeEntry, Escalation, Event, Question
from inbox.models import Bookmark, Delivery, Handled
from inbox.notifications import following, outbox, retention
from inbox.notifications.audience import Audience
from inbox.notifications.noticing import Noticing
from org.compiled import Compiled, among
from org.models import Person, Tenant

# Rows without a counter are looked for among the latest each time, and among all that are open at each sweep.
LATEST = timedelta(seconds=15)
SWEEP_EVERY = timedelta(minutes=1)
LOCK = (0x5A750, 1)  # two numbers, which keeps it apart from the tenants' locks
_OF_A_DECISION = (
    *("tenant", "action", "action_version", "state", "gate", "timeouts", "subject", "asked", "request", "after"),
    *("priority", "deadline", "digest", "amount", "currency", "editors", "agent__name"),
)
_concerned = Compiled(lambda: Event.objects.filter(among("id", "ids")).values_list("decision__tenant").distinct())

Row = TypeVar("Row", Escalation, Question, DisputeEntry)
log = logging.getLogger(__name__)


def take_in(now: datetime) -> bool:
    """Says whether more is waiting to be read. One worker reads at a time, and an idle reading writes nothing."""
    with transaction.atomic():
        if not _take_lock():
            return False
        bookmark = Bookmark.objects.first() or Bookmark()
        was = (bookmark.last_event, bookmark.gaps, bookmark.swept_at)
        ids = following.advance(bookmark, now)
        is_sweep = bookmark.swept_at is None or abs(now - bookmark.swept_at) >= SWEEP_EVERY
        reading = _Reading(now)
        for (tenant_id,) in _concerned(ids=ids) if ids else ():
            reading.events(tenant_id, ids)
        floor = max(filter(None, [bookmark.since, None if is_sweep else now - LATEST]), default=None)
        for item in _new(
            Escalation.objects.filter(settled_at=None).prefetch_related("decision"), "opened_at", floor, now
        ):
            reading.notice(item.tenant_id, Noticing.escalation, item)
        for question in _new(
            Question.objects.filter(answered_at=None).prefetch_related("decision"), "asked_at", floor, now
        ):
            reading.notice(question.tenant_id, Noticing.question, question)
        # Nothing marks an entry as dealt with once the outbox has forgotten it.
        entries = DisputeEntry.objects.filter(at__gt=now - retention.KEPT / 2).select_related("dispute")
        for entry in _new(entries, "at", floor, now):
            reading.notice(entry.dispute.tenant_id, Noticing.dispute, entry)
        if is_sweep:
            bookmark.swept_at = now
            for person in _new_stand_ins(now):
                reading.notice(person.tenant_id, Noticing.stand_in, person)
            retention.prune(now)
        if was != (bookmark.last_event, bookmark.gaps, bookmark.swept_at):
            bookmark.save()
    return len(ids) >= following.MOST_EVENTS


class _Reading:
    """Whatever raises is passed over, so that it holds up nobody else's news. An outage is tried again whole."""

    def __init__(self, now: datetime) -> None:
        self._audience = cache(lambda tenant_id: Audience(Tenant.objects.get(pk=tenant_id), now))

    def events(self, tenant_id: UUID, ids: list[int]) -> None:
        if not self._fails(tenant_id, _read_events, ids):
            return
        # The events of one instant of a decision explain each other, so they stay together.
        moments = Event.objects.filter(id__in=ids, decision__tenant=tenant_id).values("decision", "at")
        for moment in moments.annotate(ids=ArrayAgg("id"), first=Min("id")).order_by("first"):
            if error := self._fails(tenant_id, _read_events, moment["ids"]):
                log.error("Nobody is told of a step of decision %s. %s", moment["decision"], without_message(error))

    def notice(self, tenant_id: UUID, step: Callable[[Noticing, Any], None], row: Model) -> None:
        if error := self._fails(tenant_id, step, row):
            log.error("Nobody is told of %s %s. %s", type(row).__name__, row.pk, without_message(error))

    def _fails(self, tenant_id: UUID, step: Callable[[Noticing, Any], None], news: Any) -> Exception | None:
        try:
            with transaction.atomic():
                noticing = Noticing(self._audience(tenant_id))
                step(noticing, news)
                noticing.save()
        except (OperationalError, InterfaceError):
            raise
        except Exception as error:
            return error
        return None


def _read_events(noticing: Noticing, ids: list[int]) -> None:
    if not noticing.is_listening:
        return
    wanted = Q(decision__asked=True) | Q(kind__in=noticing.wanted)
    found = Event.objects.filter(wanted, id__in=ids, decision__tenant=noticing.book.tenant_id).order_by("id")
    columns = ("at", "kind", "person", "note", *(f"decision__{name}" for name in _OF_A_DECISION))
    events = list(found.select_related("decision__agent").only(*columns))
    noticing.events(events)
    if noticing.book.notifications.slack:
        outbox.outdate(Delivery.objects.filter(decision__in={event.decision_id for event in events}), noticing.now)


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
