"""The loop that moves decisions on."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from math import inf
from uuid import UUID

from django.db import close_old_connections

from decisions import turns
from decisions.batch import Batch
from decisions.calls import Call
from decisions.due import Lane, Share
from decisions.logs import without_message
from decisions.loop import Loop
from policy.rulebook import Rulebook

# No more is picked up than has a thread to run on, and no connection may take all of the threads.
THREADS = 384
BATCH_SIZE = 32
BUSY_CONNECTION = 96
RUSHED_FOR_S = 1

log = logging.getLogger(__name__)


class Engine(Loop[Call]):
    def __init__(self) -> None:
        super().__init__(THREADS)
        self.after_pick: Callable[[bool], None] = lambda was_full: None
        # What it takes as a rule, and while it has a backlog.
        self.share = self.share_when_rushed = Share.ALL
        self._rushed_until = -inf
        self._books: dict[UUID, Rulebook] = {}  # the latest seen, by tenant

    @property
    def is_rushed(self) -> bool:
        return time.monotonic() < self._rushed_until

    def _pick(self) -> None:
        room = min(BATCH_SIZE, THREADS - len(self._out))
        busy = self._busy_actions()
        share = self.share_when_rushed if self.is_rushed else self.share
        picked = self._start(turns.pick(room, leaving=busy, share=share)) if room > 0 else 0
        self._left_some = bool(busy) or room <= 0 or share is not self.share
        self._may_be_work |= room > 0 and picked >= room
        if picked >= BATCH_SIZE:
            self._rushed_until = time.monotonic() + RUSHED_FOR_S
        elif share is not self.share and not self._out:  # before it rests, it looks at what it left
            self._rushed_until, self._may_be_work = -inf, True
        self.after_pick(picked >= BATCH_SIZE)

    def _busy_actions(self) -> set[Lane]:
        busy: set[Lane] = set()
        for (tenant_id, name), calls in Counter(call.line for call in self._out).items():
            if calls >= BUSY_CONNECTION:
                actions = self._books[tenant_id].actions.values()
                busy |= {(tenant_id, action.name) for action in actions if name in action.definition.connections}
        return busy

    def _start(self, batches: Iterable[Batch]) -> int:
        """Makes the calls of batches that have committed, and counts their decisions."""
        count = 0
        for batch in batches:
            count += len(batch.decisions)
            self._books |= {tenant_id: each.book for tenant_id, each in batch.in_force.items()}
            self._may_be_work |= batch.leaves_work
            for call in batch.calls:
                self._send(call)
        return count

    def _make(self, call: Call) -> None:
        self._perform(call)
        call.followed_by = call.following if call.is_worth_following(call.result) else None
        self._returned.put(call)
        if call.followed_by:
            self._make(call.followed_by)

    def _came_back(self, call: Call) -> None:
        super()._came_back(call)
        if call.followed_by:
            self._out.add(call.followed_by)

    def _take(self, calls: list[Call]) -> None:
        self._start(turns.finish(calls))

    def _extend_leases(self, calls: list[Call]) -> None:
        turns.renew(calls)


class Waker:
    """Wakes an engine for a caller that can't wait for it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # One thread may be running the engine while the other nudges it.
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="wake")

    def wake(self) -> None:
        self._threads.submit(self._run)

    def wait(self) -> None:
        self._threads.shutdown()

    def _run(self) -> None:
        close_old_connections()
        try:
            self._engine.wake()
        except Exception as error:
            log.error("The engine failed. %s", without_message(error))
