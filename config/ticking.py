"""Starts the jobs that look for work: each second while anything is being written, and seldom while nothing is."""

import time
from math import inf

from celery import current_app, shared_task
from django.db import Error, connection

JOBS = ("decisions.sweep", "decisions.run_agents", "inbox.notify", "decisions.import_tools")
BUSY_FOR_S = 10
# With ticks a second apart, that is every fourth. Only the clock can make work due while nothing is written.
IDLE_GAP_S = 3.5


class Pace:
    def __init__(self) -> None:
        self._last_write: str | None = None
        self._written_at = self._started_at = -inf

    def is_due(self, last_write: str | None, now_s: float) -> bool:
        if last_write is None or last_write != self._last_write:
            self._last_write, self._written_at = last_write, now_s
        if now_s - self._written_at > BUSY_FOR_S and now_s - self._started_at < IDLE_GAP_S:
            return False
        self._started_at = now_s
        return True


_pace = Pace()


def last_write() -> str | None:
    """It differs once any transaction that wrote has ended. None if the database does not answer."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_current_snapshot()::text")
            return cursor.fetchone()[0]
    except Error:
        return None


@shared_task(name="config.tick")
def tick() -> None:
    if _pace.is_due(last_write(), time.monotonic()):
        for name in JOBS:
            current_app.send_task(name, expires=5, ignore_result=True)
