"""More engines for a worker with a backlog, since one Python process uses one core. An idle install runs none.

A helper looks for work at each byte on its standard input. When that closes, as it does however the worker ends, it
sees its calls through and exits.
"""

import logging
import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from math import inf

MOST = 3
# A backlog is so many full batches within so many seconds. Less would be gone before a helper had started.
FULL_BATCHES, WITHIN_S = 8, 10
KEPT_FOR_S = 300

log = logging.getLogger(__name__)


class Helpers:
    def __init__(self, command: Sequence[str], count: int) -> None:
        self._command, self._count = command, count
        self._full_at = deque([-inf], FULL_BATCHES)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._started_at = -inf

    def after_pick(self, was_full: bool) -> None:
        now = time.monotonic()
        if was_full:
            self._full_at.append(now)
            # So one that keeps failing is not started again and again.
            if now - self._full_at[0] < WITHIN_S and now - self._started_at > KEPT_FOR_S:
                self._start(now)
            self.nudge()
        elif self._processes and now - self._full_at[-1] > KEPT_FOR_S:
            self.dismiss()
            self._processes = [each for each in self._processes if each.poll() is None]

    def nudge(self) -> None:
        for process in self._processes:
            with suppress(OSError, ValueError):  # it has enough to do, or has gone
                os.write(process.stdin.fileno(), b".")  # type: ignore[union-attr]

    def _start(self, now: float) -> None:
        self._started_at = now
        self._processes = [each for each in self._processes if each.poll() is None]
        try:
            while len(self._processes) < self._count:
                process = subprocess.Popen(self._command, stdin=subprocess.PIPE, bufsize=0)
                os.set_blocking(process.stdin.fileno(), False)  # type: ignore[union-attr]
                self._processes.append(process)
        except OSError as error:
            log.warning("A helper could not be started (%s). The worker goes on without it.", error.strerror)

    def dismiss(self) -> None:
        for process in self._processes:
            process.stdin.close()  # type: ignore[union-attr]

    def wait(self) -> None:
        self.dismiss()
        for process in self._processes:
            process.wait()


def wanted() -> int:
    return min((os.cpu_count() or 1) - 1, MOST)


def serve(share: str) -> None:
    """The helper's own side."""
    from decisions.due import Share
    from decisions.engine import Engine, Waker

    # A service manager may signal every process at once, and a write that is out must be seen through.
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, signal.SIG_IGN)
    waker = Waker(engine := Engine())
    engine.share = Share[share]
    engine.share_when_rushed = Share.BULK if engine.share is Share.ALL else engine.share
    while os.read(sys.stdin.fileno(), 2**16):
        waker.wake()
    engine.stop()
    waker.wait()
