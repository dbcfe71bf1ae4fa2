"""Compares a worker's clock with the database's, which is the one clock that every machine can see.

Leases, expiries and caps all go by the clock, so a worker whose own is far off must leave decisions to the others.
"""

import logging
import time
from datetime import datetime, timedelta
from math import inf

from django.db import OperationalError, connection
from django.utils import timezone

MAY_DIFFER_S = 10
COMPARE_EVERY_S = 5

log = logging.getLogger(__name__)


class WrongClock(OperationalError):
    """Handled as a lost database is: the transaction is dropped, and its work is left for later."""


class Clock:
    def __init__(self) -> None:
        self.is_watched = False  # the demo and the tests turn theirs on purpose
        self._ahead_s, self._compared_at, self._wall_less_monotonic = 0.0, -inf, 0.0

    def is_right(self) -> bool:
        if not self.is_watched:
            return True
        if abs(self._jumped_s()) > 1 or time.monotonic() - self._compared_at > COMPARE_EVERY_S:
            self._compare()
        return self.seems_right()

    def now(self) -> datetime:
        """For whatever is stored or decided by. The clock may have jumped since the worker last looked."""
        moment = timezone.now()
        if not self.is_right():
            raise WrongClock
        return moment

    def seems_right(self) -> bool:
        """With no query, for a thread that makes calls."""
        return not self.is_watched or abs(self._ahead_s + self._jumped_s()) <= MAY_DIFFER_S

    def by_the_database(self, moment: datetime) -> datetime:
        """For the ends of a span that two machines measure between them. The moment is one that has just passed."""
        return moment - timedelta(seconds=self._ahead_s + self._jumped_s()) if self.is_watched else moment

    def _jumped_s(self) -> float:
        """Since it was compared."""
        return time.time() - time.monotonic() - self._wall_less_monotonic

    def _compare(self) -> None:
        wall_less_monotonic = time.time() - time.monotonic()
        with connection.cursor() as cursor:
            asked_at = time.monotonic() + wall_less_monotonic
            cursor.execute("SELECT clock_timestamp()")
            theirs = cursor.fetchone()[0].timestamp()
        answered_at = time.monotonic() + wall_less_monotonic
        # It was read at some moment between the two, so a slow answer is not taken for a difference.
        ahead_s = min(max(theirs, asked_at), answered_at) - theirs
        self._ahead_s, self._wall_less_monotonic, self._compared_at = ahead_s, wall_less_monotonic, time.monotonic()
        if abs(self._ahead_s) > MAY_DIFFER_S:
            log.error("This clock is %+.0f s from the database's. The worker rests until they agree.", self._ahead_s)


clock = Clock()
