"""Measures how long each gate's people take. It runs in the background, so that a time budget only looks it up."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils import timezone

from decisions.models import Decision, Event, GatePace, Response
from decisions.states import State
from org.compiled import Compiled, Given, among
from org.models import Tenant
from policy import store, time_budget
from policy.time_budget import Pace

FEWEST_SAMPLES, MOST_SAMPLES = 20, 200
NEWEST_EVENTS = 5_000
MEASURE_EVERY = timedelta(minutes=1)
MEMORY = timedelta(days=30)
_ANSWERS = {f"response.{kind}" for kind in Response.Kind} - {"response.defer", "response.consult", "response.advise"}
_ENDINGS = {*_ANSWERS, f"decision.{State.EXPIRED}"}


class Timing(NamedTuple):
    answering: timedelta
    reading: timedelta | None
    executing: timedelta | None


@Compiled
def _measured() -> QuerySet[GatePace]:
    of_tenants = GatePace.objects.filter(among("tenant", "tenants"))
    return of_tenants.filter(samples__gte=FEWEST_SAMPLES, measured_at__gt=Given("since"))


def paces(tenant_ids: Sequence[UUID], now: datetime) -> dict[tuple[UUID, str], Pace]:
    rows = _measured(tenants=tenant_ids, since=now - MEMORY)
    return {
        (row.tenant_id, row.gate): Pace(
            *(timedelta(seconds=s) for s in (row.answering_s, row.reading_s, row.executing_s))
        )
        for row in rows
    }


def measure_what_changed() -> None:
    events = Event.objects.filter(id__gt=Event.objects.aggregate(last=Max("id", default=0))["last"] - NEWEST_EVENTS)
    newest = events.filter(kind__in=_ENDINGS).order_by("id").values_list("decision__tenant", "decision__gate", "at")
    answered_at = {(tenant_id, gate): at for tenant_id, gate, at in newest}
    known = GatePace.objects.filter(tenant__in={tenant_id for tenant_id, _ in answered_at})
    measured_at = {(row.tenant_id, row.gate): row.measured_at for row in known}
    now = timezone.now()
    for (tenant_id, gate), at in answered_at.items():
        last = measured_at.get((tenant_id, gate))
        if last is None or (last < at and now - last >= MEASURE_EVERY):
            _measure(Tenant.objects.get(pk=tenant_id), gate, now)


def _measure(tenant: Tenant, gate: str, now: datetime) -> None:
    book = store.current(tenant)
    # An id begins with its time, so this bounds the walk down the index.
    since = UUID(int=int((now - MEMORY).timestamp() * 1_000) << 80)
    latest = Decision.objects.filter(tenant=tenant, id__gt=since, gate=gate, asked=True, closed_at__isnull=False)
    events = Event.objects.filter(decision__in=latest.order_by("-id").values("id")[:MOST_SAMPLES]).order_by("id")
    histories: dict[UUID, list[tuple[str, datetime]]] = defaultdict(list)
    for decision_id, kind, at in events.values_list("decision", "kind", "at"):
        histories[decision_id].append((kind, at))

    def on_duty(start: datetime, end: datetime) -> timedelta:
        return time_budget.length(time_budget.staffed(book.gate(gate).staffed, book.timezone, start, end))

    timings = []
    for history in histories.values():
        first = dict(reversed(history))
        # One that expired took at least that long. Leaving it out would flatter the gate.
        ended = min((at for kind, at in first.items() if kind in _ENDINGS), default=None)
        asked, opened = first.get(f"decision.{State.AWAITING_HUMAN}"), first.get("packet.opened")
        sent, done = first.get(f"decision.{State.EXECUTING}"), first.get(f"decision.{State.VERIFIED}")
        if asked and ended:
            was_read = opened and opened <= ended and not first.get(f"decision.{State.EXPIRED}")
            reading = on_duty(opened, ended) if opened and was_read else None
            timings.append(Timing(on_duty(asked, ended), reading, done - sent if sent and done else None))
    figures = {f"{name}_s": _p95([getattr(each, name) for each in timings]) for name in Timing._fields}
    GatePace.objects.update_or_create(
        tenant=tenant, gate=gate, defaults={"samples": len(timings), "measured_at": now, **figures}
    )


def _p95(durations: Sequence[timedelta | None]) -> float:
    known = sorted(each.total_seconds() for each in durations if each is not None)
    return known[ceil(0.95 * len(known)) - 1] if known else 0
