"""The running totals behind budgets and caps. A tenant's are read and charged under one lock."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, Sum

from decisions.models import Charge, Decision, Meter
from org.compiled import preparing_cursor
from policy.budgets import Draw
from receipts import bulk

_LOCK_CLASS = 1

# A reservation outlives its period while its decision is open, since the write may yet turn out to have landed.
_RETIRE_AND_READ = """
WITH gone AS (
    DELETE FROM decisions_charge c WHERE meter = ANY(%(keys)s) AND expires_at <= %(now)s
      AND NOT EXISTS (SELECT FROM decisions_decision d WHERE d.id = c.decision_id AND d.closed_at IS NULL)
    RETURNING meter, amount
), freed AS (SELECT meter, sum(amount)::bigint AS amount FROM gone GROUP BY meter)
SELECT m.key, m.used, coalesce(freed.amount, 0),
    (SELECT min(expires_at) FROM decisions_charge WHERE meter = m.key AND expires_at > %(now)s)
FROM decisions_meter m LEFT JOIN freed ON freed.meter = m.key WHERE m.key = ANY(%(keys)s)"""

_GIVE_BACK = """
WITH gone AS (DELETE FROM decisions_charge WHERE decision_id = ANY(%s::uuid[]) RETURNING meter, amount)
UPDATE decisions_meter SET used = used - freed.amount
FROM (SELECT meter, sum(amount) AS amount FROM gone GROUP BY meter) freed WHERE key = freed.meter"""


@dataclass
class _Reading:
    stored: int = 0
    used: int = 0
    frees_at: datetime | None = None


class Meters:
    def __init__(self, now: datetime) -> None:
        self._now = now
        self._readings: dict[str, _Reading] = {}
        self._locked: set[UUID] = set()
        self._charges: list[Charge] = []
        self._unspent: list[Decision] = []

    def load(self, draws: Iterable[tuple[UUID, Draw]]) -> None:
        wanted = {key: tenant for tenant, draw in draws if (key := _key(tenant, draw)) not in self._readings}
        if not wanted:
            return
        self._lock(set(wanted.values()))
        self._readings |= {key: _Reading() for key in wanted}
        with preparing_cursor() as cursor:
            cursor.execute(_RETIRE_AND_READ, {"keys": list(wanted), "now": self._now})
            for key, stored, freed, frees_at in cursor.fetchall():
                self._readings[key] = _Reading(stored, stored - freed, frees_at)

    def usage(self, tenant_id: UUID, draws: Iterable[Draw]) -> dict[str, list[Any]]:
        """In the form that a pre-check takes. The meters must be loaded."""
        readings = {draw.meter: self._readings[_key(tenant_id, draw)] for draw in draws}
        return {meter: [each.used, each.frees_at and each.frees_at.isoformat()] for meter, each in readings.items()}

    def charge(self, tenant_id: UUID, draws: Iterable[Draw], *, reserved_for: Decision | None = None) -> None:
        for draw in draws:
            if draw.amount:
                key, expires_at = _key(tenant_id, draw), self._now + draw.per
                reading = self._readings[key]
                reading.used += draw.amount
                reading.frees_at = reading.frees_at or expires_at
                self._charges.append(
                    Charge(meter=key, amount=draw.amount, expires_at=expires_at, decision=reserved_for)
                )

    def give_back(self, decision: Decision) -> None:
        """For a write that provably had no effect. An agent's word is no proof."""
        self._unspent.append(decision)

    def write(self) -> None:
        changed = [Meter(key=key, used=each.used) for key, each in self._readings.items() if each.used != each.stored]
        bulk.together(bulk.inserting(self._charges), bulk.inserting(changed, or_update="used"))
        if self._unspent:
            self._lock({decision.tenant_id for decision in self._unspent})
            with preparing_cursor() as cursor:
                cursor.execute(_GIVE_BACK, [[decision.id for decision in self._unspent]])

    def _lock(self, tenant_ids: set[UUID]) -> None:
        if fresh := tenant_ids - self._locked:
            lock_meters(fresh)
            self._locked |= fresh


def lock_meters(tenant_ids: set[UUID]) -> None:
    with preparing_cursor() as cursor:
        keys = sorted(tenant_id.int >> 97 for tenant_id in tenant_ids)
        cursor.execute("SELECT pg_advisory_xact_lock(%s, key) FROM unnest(%s::int[]) key", [_LOCK_CLASS, keys])


def _key(tenant_id: UUID, draw: Draw) -> str:
    return f"{tenant_id}/{draw.meter}"


def peek(tenant_id: UUID, draws: Iterable[Draw], now: datetime) -> dict[str, int]:
    """How much of each meter is used, for a page. It takes no lock and retires nothing."""
    meters = {_key(tenant_id, draw): draw.meter for draw in draws}
    used = dict(Meter.objects.filter(key__in=meters).values_list("key", "used"))
    lapsed = Charge.objects.filter(meter__in=meters, expires_at__lte=now)
    lapsed = lapsed.filter(Q(decision=None) | Q(decision__closed_at__isnull=False))
    freed = dict(lapsed.values_list("meter").annotate(Sum("amount")))
    return {meter: used.get(key, 0) - freed.get(key, 0) for key, meter in meters.items()}
