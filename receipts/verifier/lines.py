"""Reads an export's files a line at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import IO

LONGEST_LINE = 64 * 2**20
UNREADABLE = (ValueError, RecursionError)


class Damaged(Exception):
    """The export is not what was signed. The message says where."""


class Uncheckable(Exception):
    """The check that was asked for can't be made. That says nothing of the export."""


class Lines:
    """A cursor over a file. `current` is empty at the end."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        self._passed = sha256()
        self.name = name
        self.number = 1
        self.current = file.readline(LONGEST_LINE)

    def advance(self) -> None:
        self._passed.update(self.current)
        self.number += 1
        self.current = self._file.readline(LONGEST_LINE)

    def text(self) -> str:
        if not self.current.endswith(b"\n"):
            raise ValueError(f"the line is {'over 64 MiB' if len(self.current) == LONGEST_LINE else 'cut short'}")
        return self.current[:-1].decode()

    def digest_so_far(self) -> str:
        """The SHA-256 of all lines before the current one."""
        return self._passed.hexdigest()

    @contextmanager
    def blaming(self, seq: int) -> Iterator[None]:
        """Turns whatever is wrong with the current line into a verdict on receipt `seq`."""
        try:
            yield
        except UNREADABLE as error:
            raise self.damaged(seq, plainly(error)) from None

    def damaged(self, seq: int, reason: str) -> Damaged:
        return Damaged(f"Receipt {seq} can't be trusted: {reason} ({self.name}, line {self.number}).")


def plainly(error: Exception) -> str:
    # The checks raise ValueError itself, with a reason. Its subclasses come from the decoders.
    return str(error) if type(error) is ValueError else "the line is not valid JSON"
