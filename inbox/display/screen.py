"""What outside text passes through while one decision is being drawn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from policy.masks import Mask


class Screen(NamedTuple):
    mask: Mask
    flagged: Sequence[str] = ()  # texts that hold suspected instructions, as the mask leaves them


_current: ContextVar[Screen | None] = ContextVar("screen", default=None)


def current() -> Screen | None:
    return _current.get()


@contextmanager
def behind(screen: Screen) -> Iterator[None]:
    token = _current.set(screen)
    try:
        yield
    finally:
        _current.reset(token)
