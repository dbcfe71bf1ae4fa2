"""Finds contact and payment details, by the name of their field or by their shape in a text."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

import re2

_FIELD = re.compile(
    r"(^|_)(e_?mail|(tele)?phone|mobile|tel|fax|msisdn|address\d?|street|zip(code)?|post(al)?_?code"
    r"|card|pan|cv[cv]|iban|bic|account_(number|no)|routing_number|sort_code|payment_method|bank_account"
    r"|ssn|tax_id|passport|dob|date_of_birth|birth_?date)(e?s)?($|_)"
)
# These qualify a detail without giving it away, as in `email_verified`.
_HARMLESS = re.compile(
    r"_(type|kind|status|verified|brand|last_?4|country|count|enabled|opt_in|sent|at"
    r"|amount|cents|total|fee|balance|currency)$|mail_(subject|body|text|html|template)$"
)
# RE2, because outside text can be made to stall a backtracking engine.
_EMAIL = re2.compile(r"[\pL\pN._%+'-]+(?:@|%40)[\pL\pN-]+(?:\.[\pL\pN-]+)+")
# Apart from addresses, or each number in one long word would be scanned to the word's end as a possible address.
_NUMBERS = re2.compile(
    r"(?P<iban>\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b)"
    r"|(?P<phone>\+\d(?:[ .()-]{0,2}\d){7,14}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b"
    r"|\b0\d{2,4} \d{3,4} ?\d{3,4}\b)"
    r"|(?P<card>\b(?:[2-6]\d{13,18}|\d{4}[ -]\d{4}[ -]\d{4}[ -]\d{4}|\d{4}[ -]\d{6}[ -]\d{4,5})\b)"
    r"|(?P<ssn>\b\d{3}-\d{2}-\d{4}\b)"
)
# Hidden, but not counted against a message: it is as likely to be the shop's own, for a return.
_STREET = re2.compile(
    r"\b\d{1,5}[A-Za-z]? (?:\p{Lu}\p{Ll}+ ){1,3}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Way|Court|Terrace|Close|Crescent|Place)\b"
)
ENCODED = re2.compile(r"[^\s/?&=]*%[0-9A-Fa-f]{2}[^\s/?&=]*")
# No less than a mask hides by shape, in Postgres's dialect, which has no named groups or Unicode classes.
SHAPES_FOR_POSTGRES = "|".join(
    re.sub(r"\(\?P<\w+>", "(?:", pattern).replace(r"\b", r"\y").replace(r"\p{Lu}\p{Ll}", r"[^ \da-z][^ \d]")
    for pattern in (r"[^\s:/,;<>()]+@[^\s:/,;<>()]+", _NUMBERS.pattern, _STREET.pattern, ENCODED.pattern)
)
# Each of those shapes has one of these in it, and Postgres rules these out in a tenth of the time.
CLUES_FOR_POSTGRES = r"[@%]|\+\d|[A-Z][A-Z]\d\d|\d\d\d[ .)-]+\d\d|\d{14}|\d[A-Za-z]? [^ \da-z]"
_CLUE = re.compile("[0-9@]")
_SHORTEST_IBAN = 15
NAMES = {
    "email": "an email address",
    "iban": "a bank account number",
    "phone": "a phone number",
    "card": "a card number",
    "ssn": "a social security number",
}


class Detail(NamedTuple):
    kind: str
    text: str
    start: int


def is_sensitive(path: Sequence[str], more: Sequence[str] = ()) -> bool:
    """Whether the field, or one above it, holds such details. `more` has an action's own globs."""
    return _is_named_so(path) or is_listed(path, more)


def is_listed(path: Sequence[str], globs: Sequence[str]) -> bool:
    """A glob may start with `world.`, and may leave out places in a list."""
    if not globs:
        return False
    spellings = {".".join(path), ".".join(step for step in path if not step.isdigit())}
    return any(
        fnmatchcase(dotted.removeprefix("world."), glob.removeprefix("world.") + below)
        for glob in globs
        for dotted in spellings
        for below in ("", ".*")
    )


def _is_named_so(path: Sequence[str]) -> bool:
    return any(map(_names_a_detail, path)) and not _HARMLESS.search("_".join(map(_in_snake_case, path)))


@lru_cache(maxsize=4_096)
def _names_a_detail(name: str) -> bool:
    return bool(_FIELD.search(name := _in_snake_case(name)) and not _HARMLESS.search(name))


@lru_cache(maxsize=4_096)
def _in_snake_case(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", "_", name[:200]).lower()


def details_in(text: str) -> Iterator[Detail]:
    if len(text) <= 5 or not _CLUE.search(text):
        return
    if "@" in text or "%40" in text:
        yield from (Detail("email", found[0], found.start()) for found in _EMAIL.finditer(text))
    for found in _NUMBERS.finditer(text):
        kind, detail = found.lastgroup, found[0]
        is_too_short = kind == "iban" and len(detail.replace(" ", "")) < _SHORTEST_IBAN
        if not is_too_short and (kind != "card" or _passes_luhn(detail)):
            yield Detail(kind, detail, found.start())


def streets_in(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _STREET.finditer(text)] if _CLUE.search(text) else []


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
