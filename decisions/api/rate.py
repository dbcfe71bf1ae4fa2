"""Counts each caller's requests by the minute. The count is this process's own, so it needs no Redis."""

import threading
import time
from collections import Counter
from datetime import timedelta
from uuid import UUID

from django.conf import settings

from decisions.refusals import Overloaded


class Rate:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._minute = 0
        self._counts: Counter[UUID] = Counter()

    def admit(self, caller: UUID) -> None:
        minute, second = divmod(int(time.time()), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._counts = minute, Counter()
            self._counts[caller] += 1
            count = self._counts[caller]
        if count > settings.SAYSO_API_RATE:
            message = f"You may send {settings.SAYSO_API_RATE:,} requests a minute. Send this one again later."
            raise Overloaded(message, timedelta(seconds=60 - second))


admit = Rate().admit
