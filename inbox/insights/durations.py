"""Durations are tallied in steps, so that days can be added up. A step is at most an eighth above the one before."""

from bisect import bisect_left
from collections.abc import Mapping
from math import ceil

_DECADE = (10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 27, 30, 33, 36, 40, 45, 50, 55, 60, 66, 72, 80, 90)
STEPS_MS = (*range(10), *(step * 10**power for power in range(12) for step in _DECADE))
_UNITS = (("days", 86_400_000, 2), ("h", 3_600_000, 2), ("min", 60_000, 2), ("s", 1_000, 1))


def step_of(ms: int) -> int:
    """Rounds up, so that no wait looks shorter than it was."""
    return STEPS_MS[bisect_left(STEPS_MS, ms)]


def percentile_ms(counts: Mapping[int, int], share: float) -> int | None:
    """By nearest rank, from how many durations each step has."""
    left = ceil(share * sum(counts.values()))
    for step in sorted(counts):
        if (left := left - counts[step]) <= 0:
            return step
    return None


def in_words(ms: int) -> str:
    return next((f"{ms / size:.3g} {unit}" for unit, size, fewest in _UNITS if ms >= fewest * size), f"{ms} ms")
