"""Recognises one person in stored values, and strikes them out. It touches no database."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import parseaddr
from functools import cached_property
from hashlib import sha256
from typing import Any
from uuid import UUID

GONE = "(erased)"
DIGEST = re.compile(r"(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])")
is_phone = re.compile(r"\+?(?:[ ().-]*\d){7,15}").fullmatch

# Fields that name someone who deals with a record, and those that say whose record it is.
_OF_A_HANDLER = re.compile(r"manager|supervisor|approver|reviewer|assignee|owner|^b?cc$", re.IGNORECASE).search
_OF_ITS_SUBJECT = re.compile(r"mail|phone|mobile|^(id|name|person|about|subject|from)$", re.IGNORECASE).search
_NO_SWAPS: Mapping[str, str] = {}


@dataclass(frozen=True)
class Whom:
    identifiers: list[str]  # email addresses, phone numbers and ids
    names: list[str]  # struck out, but never taken to say whose a record is
    token: str  # stands in for them afterwards
    member: str | None = None  # the id of their Person

    @property
    def alias(self) -> str:
        return f"{self.token}@erased.invalid"

    @property
    def members(self) -> list[UUID]:
        """One or none, for a query."""
        return [UUID(self.member)] if self.member else []

    @cached_property
    def sieve(self) -> str:
        """For Postgres's `~*` on stored text, however that is escaped. It lets more through than `is_in`."""
        return "|".join(map(_loosely, (*self.identifiers, *self._meters, *self.names)))

    def is_(self, value: Any) -> bool:
        if not isinstance(value, str):
            return False
        return bool(self._identified.fullmatch(parseaddr(value)[1] if value.endswith(">") else value))

    def is_identified_in(self, text: str) -> bool:
        return bool(self._identified.search(text))

    def is_in(self, value: Any) -> bool:
        return any(map(self._named.search, texts_in(value)))

    def owns(self, record: Any) -> bool:
        """A field of it is exactly them, and not as one of several or as someone who only handles it."""
        match record:
            case dict():
                return any(self.owns(part) for key, part in record.items() if not _OF_A_HANDLER(key))
            case [only]:
                return self.owns(only)
        return self.is_(record)

    def strike(self, value: Any, swaps: Mapping[str, str] = _NO_SWAPS, *, entries: bool = False) -> Any:
        """Without them, and with `swaps` for digests. With `entries`, any object that describes them is emptied."""
        match value:
            case str():
                struck = self._named.sub(self._stand_in, value)
                return DIGEST.sub(lambda found: swaps.get(found[0], found[0]), struck) if swaps else struck
            case list():
                return [self.strike(each, swaps, entries=entries) for each in value]
            case dict() if entries and self.is_described_by(value):
                return {}
            case dict():
                return {self.strike(key): self.strike(part, swaps, entries=entries) for key, part in value.items()}
        return value

    def is_described_by(self, record: Any) -> bool:
        fields = record.items() if isinstance(record, dict) else ()
        return any(_OF_ITS_SUBJECT(key) and not _OF_A_HANDLER(key) and self.is_(part) for key, part in fields)

    def _stand_in(self, found: re.Match[str]) -> str:
        if found["name"]:
            return GONE
        return self.alias if "@" in found[0] or "%40" in found[0] else self.token

    @cached_property
    def _meters(self) -> list[str]:
        """How the names of per-person limits refer to them."""
        return [sha256(form.encode()).hexdigest()[:32] for each in self.identifiers for form in (each, ascii(each))]

    @cached_property
    def _identified(self) -> re.Pattern[str]:
        longest_first = sorted((*self.identifiers, *self._meters), key=len, reverse=True)
        return re.compile(f"(?i:{'|'.join(map(_exactly, longest_first))})", re.ASCII)

    @cached_property
    def _named(self) -> re.Pattern[str]:
        names = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True))) or "(?!)"
        letter = "[0-9A-Za-z_\u00c0-\u052f]"  # of the scripts that put spaces between words
        return re.compile(f"{self._identified.pattern}|(?<!{letter})(?P<name>{names})(?!{letter})", re.ASCII)


def texts_in(value: Any) -> Iterator[str]:
    match value:
        case str():
            yield value
        case list():
            for each in value:
                yield from texts_in(each)
        case dict():
            yield from value
            yield from texts_in(list(value.values()))


def digests_in(value: Any) -> set[str]:
    return {found for text in texts_in(value) for found in DIGEST.findall(text)}


def _exactly(identifier: str) -> str:
    """Whole, so that `order:104` is not found in `order:1042`; and also as an address would encode it."""
    start = r"(?:(?<=%[0-9a-f]{2})|(?<!\w)(?<!\w[.+-]))"
    if is_phone(identifier):
        body = r"(?:\+|%2b|\()?" + r"[ ().-]{0,2}".join(re.findall(r"\d", identifier))
    else:
        body = "".join(each if each.isalnum() else f"(?:{re.escape(each)}|%{ord(each):02x})" for each in identifier)
    return rf"{start}{body}(?!\w|[.@-]\w)"


def _loosely(term: str) -> str:
    if is_phone(term):
        return "[ ().-]*".join(re.findall(r"\d", term))
    return ".{1,9}".join(re.findall(r"[^\W_]+", term))
