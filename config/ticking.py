"""Starts the jobs that look for work: often while anything is being written, and seldom while nothing is."""

import time
from math import inf

from celery import current_app, shared_task
from django.db import Error

from config.celery import SOON_STALE_S
from org.compiled import fetch

# Seconds between starts, when busy and when idle. While nothing is written, only the clock can make work due.
JOBS = {
    "decisions.sweep": (1, 4),
    "decisions.run_agents": (1, 4),
    "inbox.notify": (1, 4),
    "decisions.import_tools": (1, 4),
    "inbox.audit": (5, 30),
    "inbox.tally": (5, 30),
    "inbox.erase": (5, 30),
}
BUSY_FOR_S = 10
EARLY_S = 0.5  # ticks are only about a second apart


class Pace:
    def __init__(self) -> None:
        self._last_write: str | None = None
        self._written_at = -inf
        self._started_at = dict.fromkeys(JOBS, -inf)

    def due(self, last_write: str | None, now_s: float) -> list[str]:
        if last_write is None or last_write != self._last_write:
            self._last_write, self._written_at = last_write, now_s
        is_idle = now_s - self._written_at > BUSY_FOR_S
        names = [name for name, gaps_s in JOBS.items() if now_s + EARLY_S >= self._started_at[name] + gaps_s[is_idle]]
        self._started_at |= dict.fromkeys(names, now_s)
        return names


_pace = Pace()


def last_write() -> str | None:
    """It differs once any transaction that wrote has ended. None if the database does not answer."""
    try:
        return fetch("SELECT pg_current_snapshot()::text", [])[0][0]
    except Error:
        return None


@shared_task(name="config.tick")
def tick() -> None:
    for name in _pace.due(last_write(), time.monotonic()):
        current_app.send_task(name, expires=SOON_STALE_S, ignore_result=True)
