"""Counts requests by the minute. The counts are this process's own, so they need no Redis."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from datetime import timedelta

from django.conf import settings

from decisions.refusals import Overloaded

MOST_POLLS = 1_200  # of one decision, by one caller
MOST_UNPROVEN = 600  # from one address
MOST_EVENTS = 6_000  # for one connection


class Rate:
    def __init__(self, most: Callable[[], int], refusal: str) -> None:
        self._most, self._refusal = most, refusal
        self._lock = threading.Lock()
        self._minute = 0
        self._counts: Counter[Hashable] = Counter()

    def admit(self, whose: Hashable) -> None:
        minute, second = divmod(int(time.time()), 60)
        with self._lock:
            if minute != self._minute:
                self._minute, self._counts = minute, Counter()
            self._counts[whose] += 1
            count = self._counts[whose]
        if count > self._most():
            raise Overloaded(self._refusal.format(self._most()), timedelta(seconds=60 - second))


admit = Rate(lambda: settings.SAYSO_API_RATE, "You may send {:,} requests a minute. Send this one again later.").admit
admit_poll = Rate(
    lambda: MOST_POLLS, "You may read one decision {:,} times a minute. Use `wait`, which answers when it moves."
).admit
admit_event = Rate(lambda: MOST_EVENTS, "A connection takes {:,} events a minute. Send this one again later.").admit
_unproven = Rate(
    lambda: MOST_UNPROVEN, "Your address has sent {:,} requests this minute with no valid token or signature."
)


def admit_unproven(peer: str, forwarded_for: str) -> None:
    """For a request whose token or signature has failed. So a neighbour's mistakes never lock out a valid one."""
    hops, proxies = forwarded_for.split(","), settings.ALLAUTH_TRUSTED_PROXY_COUNT
    is_forwarded = forwarded_for and 0 < proxies <= len(hops)
    _unproven.admit(hops[-proxies].strip()[:45] if is_forwarded else peer)
