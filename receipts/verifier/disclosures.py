"""Checks that each personal value is either disclosed as it was sealed or erased on the record."""

import re
import sqlite3
from hashlib import sha256
from typing import Any

import orjson

from .canonical import canonical_of_text
from .format import DISCLOSURES_FILE, disclosure_hash, erased_hashes, parse
from .lines import UNREADABLE, Damaged, Lines, plainly

_START = re.compile(rb'\{"seq":[0-9]{1,15},"hash":"[0-9a-f]{64}",(?="salt":"[0-9a-f]{32}","value":)').match


class Disclosures:
    def __init__(self, lines: Lines, scratch: sqlite3.Connection) -> None:
        self.erased = 0
        self._lines = lines
        self._parsed: dict[str, Any] | None = None
        self._its_hash = ""
        # An erasure comes later than what it erases, and there may be millions waiting for theirs.
        self._scratch = scratch
        scratch.execute("CREATE TABLE absent (hash TEXT, seq INTEGER, PRIMARY KEY (hash, seq))")

    def excuse(self, body: dict[str, Any]) -> None:
        for hash_ in erased_hashes(body):
            self.erased += self._scratch.execute("DELETE FROM absent WHERE hash = ?", [hash_]).rowcount

    def check(self, seq: int, concealed: set[str]) -> None:
        absent, previous = set(concealed), ""
        # Stopping once all are found keeps the blame for the next line off this receipt.
        while absent and (line := self._peek(seq)) and line["seq"] <= seq:
            if line["seq"] < seq or line["hash"] not in absent or line["hash"] <= previous:
                raise self._lines.damaged(line["seq"], "a disclosure is repeated, misplaced or not its own")
            if self._its_hash != line["hash"]:
                raise self._lines.damaged(seq, "a disclosed value is not the one that was sealed")
            previous = line["hash"]
            absent.remove(previous)
            self._parsed = None
            self._lines.advance()
        if absent:
            self._scratch.executemany("INSERT INTO absent VALUES (?, ?)", [(hash_, seq) for hash_ in absent])

    def finish(self) -> None:
        (seq,) = self._scratch.execute("SELECT min(seq) FROM absent").fetchone()
        if seq is not None:
            raise Damaged(
                f"Receipt {seq} can't be trusted: one of its values is missing from {DISCLOSURES_FILE},"
                " and no erasure records that."
            )
        if self._lines.current:
            raise Damaged(f"Line {self._lines.number} of {DISCLOSURES_FILE} is repeated or belongs to no receipt.")

    def _peek(self, seq: int) -> dict[str, Any] | None:
        if self._parsed is None and self._lines.current:
            try:
                self._parsed, self._its_hash = _read_quickly(self._lines) or _read(self._lines.text())
            except UNREADABLE as error:  # `blaming` would cost a tenth of the time
                raise self._lines.damaged(seq, plainly(error)) from None
        return self._parsed


def _read(text: str) -> tuple[dict[str, Any], str]:
    """The line, and the hash that its salt and value really have."""
    match line := parse(text):
        case {"seq": int(), "hash": str(), "salt": str(salt), "value": value} if len(line) == 4:
            return line, disclosure_hash(salt, value)
    raise ValueError("the line is not a disclosure")


def _read_quickly(lines: Lines) -> tuple[dict[str, Any], str] | None:
    """As `_read`, for a line that is just as Sayso writes it, and so repeats no key."""
    if not (start := _START(lines.current)):
        return None
    try:
        line = orjson.loads(lines.current)
        is_plain = len(line) == 4 and orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) == lines.current
    except (ValueError, TypeError):
        return None
    hashed = is_plain and canonical_of_text("{" + lines.current[start.end() : -1].decode())
    return (line, sha256(hashed).hexdigest()) if hashed else None
