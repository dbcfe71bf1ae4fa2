"""A worker's loop. One thread runs the transactions, and a pool makes the network calls between them."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import Any, Generic, Protocol, TypeVar

from django.db import connection

from decisions.batch import LEASE
from decisions.clock import clock
from decisions.turns import DATABASE_TROUBLE

RENEW_EVERY_S = LEASE.total_seconds() / 3
DATABASE_PATIENCE_S = 20
NEXT_RESULT_WITHIN_S, GATHER_FOR_S = 0.002, 0.02

log = logging.getLogger(__name__)


class Job(Protocol):
    result: Any

    @property
    def run(self) -> Any: ...


J = TypeVar("J", bound=Job)


class Loop(Generic[J]):
    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="call")
        self._returned: SimpleQueue[J | None] = SimpleQueue()
        self._out: set[J] = set()
        self._running = threading.Lock()
        self._may_be_work = False
        self._left_some = False
        self._stopping = False

    def _pick(self) -> None:
        """Starts on what is due."""
        raise NotImplementedError

    def _take(self, calls: list[J]) -> None:
        """Takes the results of calls. Safe to repeat."""
        raise NotImplementedError

    def _extend_leases(self, calls: list[J]) -> None:
        raise NotImplementedError

    def wake(self) -> None:
        """Runs until nothing is due and no call is out. If another thread is already doing so, nudges it."""
        self._may_be_work = True
        self._returned.put(None)
        while self._may_be_work and not self._stopping and self._running.acquire(blocking=False):
            try:
                self._run()
            finally:
                self._running.release()

    def stop(self) -> None:
        """Picks up nothing more. Calls that are out are seen through."""
        self._stopping = True

    def _run(self) -> None:
        renewed = time.monotonic()
        while True:
            if self._may_be_work and not self._stopping:
                self._may_be_work = False
                self._despite_the_database(self._pick)
            if not self._out and (self._stopping or not self._may_be_work):
                self._collect(wait_s=0)
                return
            if returned := self._collect(wait_s=0 if self._may_be_work and not self._stopping else 1):
                self._finish(returned)
            if time.monotonic() - renewed > RENEW_EVERY_S:
                renewed = time.monotonic()
                self._despite_the_database(self._extend_leases, list(self._out))

    def _send(self, call: J) -> None:
        self._out.add(call)
        self._pool.submit(self._make, call)

    def _make(self, call: J) -> None:
        self._perform(call)
        self._returned.put(call)

    @staticmethod
    def _perform(call: J) -> None:
        try:
            call.result = call.run()
        except Exception as error:
            call.result = error

    def _came_back(self, call: J) -> None:
        self._out.remove(call)

    def _collect(self, wait_s: float) -> list[J]:
        calls: list[J] = []
        try:
            item = self._returned.get(timeout=wait_s)
            until = time.monotonic() + GATHER_FOR_S
            while True:
                if item:
                    calls.append(item)
                    self._came_back(item)
                # Calls that left together come back together, and a transaction costs more than a moment's wait.
                is_gathering = bool(calls and self._out) and time.monotonic() < until
                item = self._returned.get(is_gathering, NEXT_RESULT_WITHIN_S)
        except Empty:
            return calls

    def _finish(self, calls: list[J]) -> None:
        self._may_be_work |= self._left_some
        # A write's result is worth some patience. If it is dropped, its attempt becomes UNKNOWN.
        for _ in range(DATABASE_PATIENCE_S):
            if self._despite_the_database(self._take, calls):
                return
            time.sleep(1)

    @staticmethod
    def _despite_the_database(work: Any, *arguments: Any) -> bool:
        """Says whether it went through."""
        try:
            if not clock.is_right():
                return False
            work(*arguments)
        except DATABASE_TROUBLE as error:
            log.warning("A transaction failed with %s, so nothing was sent on its account.", type(error).__name__)
            connection.close()
            return False
        return True
