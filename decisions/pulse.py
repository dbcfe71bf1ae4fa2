"""Shows that the scheduler, Redis and a worker are all alive, since the sweep needs each of them."""

from django.core.cache import cache

KEY = "swept"
LASTS_S = 10


def beat() -> None:
    cache.set(KEY, True, LASTS_S)


def is_beating() -> bool:
    return bool(cache.get(KEY))
