from collections.abc import Callable, Iterator
from typing import NamedTuple


class Problem(NamedTuple):
    sentences: str  # what is wrong, and then its cure
    is_fatal: bool = True


def advice(sentences: str) -> Problem:
    """Sayso works as it is, but should not go live so."""
    return Problem(sentences, is_fatal=False)


Check = Callable[[], Iterator[Problem]]
