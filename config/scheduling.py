"""Celery's scheduler, less its habit of waking 10 ms early and spinning until a job is due."""

from celery import beat


class Scheduler(beat.Scheduler):
    def adjust(self, n: float | None, drift: float = 0) -> float | None:
        return n
