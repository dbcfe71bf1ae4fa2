"""Keeps urllib3 connections to one provider open between calls.

urllib3's own pool can't be used: it rewrites the escapes in a path, reuses a socket of any age, and
doesn't say whether a failure came before or after the first byte was sent.
"""

import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from urllib3.connection import HTTPConnection

from connectors.deadline import Deadline, DeadlineSocket
from connectors.dial import Unreachable, dial, tls_context
from connectors.guard import Guard

MAX_CALLS = 160


class Line(HTTPConnection):
    """A connection over a socket that `dial` opened."""

    sock: DeadlineSocket
    auto_open = 0  # http.client would otherwise reconnect by itself, around the guard
    idle_since: float | None = None  # None until it has carried a call


class Pool:
    def __init__(self, base_url: str, guard: Guard) -> None:
        url = urlsplit(base_url)
        self._tls = tls_context() if url.scheme == "https" else None
        self._host = url.hostname or ""
        self._port = url.port or (443 if self._tls else 80)
        self._guard = guard
        self._turns = threading.BoundedSemaphore(MAX_CALLS)
        self._idle = deque[Line]()
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def line(self, deadline: Deadline, *, max_idle_s: float) -> Iterator[Line]:
        """Lends a connected line, or raises Forbidden or Unreachable. Close it to prevent its reuse."""
        # Half is kept for the call itself: a write sent at the last moment would end unknown.
        if not self._turns.acquire(timeout=deadline.seconds_left() / 2):
            raise Unreachable(f"{MAX_CALLS} earlier calls to {self._host} are still waiting for an answer.")
        try:
            line = self._reuse(max_idle_s) or self._open(deadline)
            line.sock.deadline = deadline
            try:
                yield line
            except BaseException:
                line.close()
                raise
            if not line.is_closed:
                line.idle_since = time.monotonic()
                self._idle.append(line)
        finally:
            self._turns.release()

    def _reuse(self, max_idle_s: float) -> Line | None:
        while True:
            try:
                line = self._idle.pop()  # the one used last
            except IndexError:
                return None
            if time.monotonic() - (line.idle_since or 0) < max_idle_s and line.is_connected:
                return line
            line.close()

    def _open(self, deadline: Deadline) -> Line:
        line = Line(self._host, self._port, timeout=None)
        line.sock = dial(self._host, self._port, tls=self._tls, guard=self._guard, deadline=deadline)
        return line


def _close_all(lines: deque[Line]) -> None:
    for line in lines:
        line.close()
