"""Runs code on several threads, each with its own database connection, and makes them meet."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import connection

from decisions import faults


def in_thread(call):
    def run():
        try:
            return call()
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future


def race(*calls):
    return [future.result(timeout=30) for future in [in_thread(call) for call in calls]]


def rendezvous(point, parties=2, timeout_s=0.7):
    """Holds each thread at the point until the others arrive, or until it is clear that a lock keeps them out."""
    barrier = threading.Barrier(parties)

    def meet():
        with suppress(threading.BrokenBarrierError):
            barrier.wait(timeout_s)
        barrier.abort()

    return faults.armed(point, meet)


class Pause:
    """Stops the first thread that reaches a fault point, until `resume`."""

    def __init__(self):
        self._reached, self._resumed = threading.Event(), threading.Event()

    def __call__(self):
        if not self._reached.is_set():
            self._reached.set()
            self._resumed.wait(30)

    def wait_until_reached(self):
        assert self._reached.wait(10)

    def resume(self):
        self._resumed.set()
