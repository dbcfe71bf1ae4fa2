"""The loop that moves decisions on."""

from collections import Counter
from collections.abc import Iterable

from decisions import turns
from decisions.batch import Batch, Call
from decisions.due import Lane
from decisions.loop import Loop
from org.models import Tenant
from policy import store

# No more is picked up than has a thread to run on, and no connection may take all of the threads.
THREADS = 192
BATCH_SIZE = 32
BUSY_CONNECTION = 32


class Engine(Loop[Call]):
    def __init__(self) -> None:
        super().__init__(THREADS)

    def _pick(self) -> None:
        room = min(BATCH_SIZE, THREADS - len(self._out))
        busy = self._busy_actions()
        picked = self._start(turns.pick(room, leaving=busy)) if room > 0 else 0
        self._left_some = bool(busy) or room <= 0
        self._may_be_work |= room > 0 and picked >= room

    def _busy_actions(self) -> set[Lane]:
        busy: set[Lane] = set()
        for (tenant_id, name), calls in Counter(call.line for call in self._out).items():
            if calls >= BUSY_CONNECTION:
                actions = store.current(Tenant.objects.get(pk=tenant_id)).actions.values()
                busy |= {(tenant_id, action.name) for action in actions if name in action.definition.connections}
        return busy

    def _start(self, batches: Iterable[Batch]) -> int:
        """Makes the calls of batches that have committed, and counts their decisions."""
        count = 0
        for batch in batches:
            count += len(batch.decisions)
            self._may_be_work |= batch.leaves_work
            for call in batch.calls:
                self._send(call)
        return count

    def _take(self, calls: list[Call]) -> None:
        self._start(turns.finish(calls))

    def _extend_leases(self, calls: list[Call]) -> None:
        turns.renew(calls)
