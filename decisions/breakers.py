"""Five failures in a row open a connection's breaker. New work then waits, and one probe at a time goes through."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from decisions.connections import Line, Watched
from decisions.models import Breaker, Escalation
from org.compiled import Compiled, among

if TYPE_CHECKING:
    from decisions.batch import Batch

FAILURES_TO_OPEN = 5
PROBE_EVERY = timedelta(seconds=10)
_of_tenants = Compiled(lambda: Breaker.objects.filter(among("tenant", "tenants")))


class Breakers:
    def __init__(self, batch: "Batch") -> None:
        self._batch = batch

    @cached_property
    def _failing(self) -> dict[Line, Breaker]:
        return {(row.tenant_id, row.connection): row for row in _of_tenants(tenants=self._batch.in_force)}

    def blocked_until(self, line: Line) -> datetime | None:
        """When to ask again, or None if this call may go, perhaps as the probe."""
        breaker, now = self._failing.get(line), self._batch.now
        if breaker is None or breaker.probe_at is None:
            return None
        if breaker.probe_at > now:
            return breaker.probe_at
        breaker.probe_at = now + PROBE_EVERY
        # Never waited for, because this transaction may hold the meters that its holder wants next.
        free = Breaker.objects.filter(pk=breaker.pk, probe_at__lte=now).select_for_update(skip_locked=True)
        is_the_probe = bool(free) and Breaker.objects.filter(pk=breaker.pk).update(probe_at=breaker.probe_at)
        return None if is_the_probe else breaker.probe_at

    def record(self, connectors: Sequence[Watched]) -> None:
        by_line: dict[Line, list[bool]] = defaultdict(list)
        for connector in connectors:
            by_line[connector.line] += connector.outages
        for line, outages in sorted(by_line.items()):
            if not all(outages):
                self._reset(line)
                outages = outages[len(outages) - outages[::-1].index(False) :]
            if outages:
                self._fail(line, len(outages))

    def _reset(self, line: Line) -> None:
        if breaker := self._failing.pop(line, None):
            breaker.delete()
            alert = Escalation.objects.filter(tenant=line[0], kind=Escalation.Kind.OUTAGE, key=line[1], settled_at=None)
            alert.update(settled_at=self._batch.now)

    def _fail(self, line: Line, times: int) -> None:
        (tenant_id, name), now = line, self._batch.now
        breaker, _ = Breaker.objects.select_for_update().get_or_create(tenant_id=tenant_id, connection=name)
        breaker.failures += times
        if breaker.failures >= FAILURES_TO_OPEN and not breaker.opened_at:
            breaker.opened_at, breaker.probe_at = now, now + PROBE_EVERY
            summary = f"{name} has failed {breaker.failures} times in a row. Its actions wait while Sayso probes it."
            self._batch.alert(tenant_id, Escalation.Kind.OUTAGE, name, summary)
        breaker.save()
        self._failing[line] = breaker
