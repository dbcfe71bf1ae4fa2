"""Finds contact and payment details, by the name of their field or by their shape in a text, and hides them."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import re2

HIDDEN = "••••"
SHOWN_DIGITS = 4
MOST_SOUGHT, LONGEST_SOUGHT = 300, 200
# Shorter values would be found by chance, in prose that is not about them.
SHORTEST_SOUGHT, SHORTEST_SOUGHT_IF_LISTED, SHORTEST_SOUGHT_INSIDE_A_WORD = 5, 3, 8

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
_ENCODED = re2.compile(r"[^\s/?&=]*%[0-9A-Fa-f]{2}[^\s/?&=]*")
# No less than a mask hides by shape, in Postgres's dialect, which has no named groups or Unicode classes.
SHAPES_FOR_POSTGRES = "|".join(
    re.sub(r"\(\?P<\w+>", "(?:", pattern).replace(r"\b", r"\y").replace(r"\p{Lu}\p{Ll}", r"[^ \da-z][^ \d]")
    for pattern in (r"[^\s:/,;<>()]+@[^\s:/,;<>()]+", _NUMBERS.pattern, _STREET.pattern, _ENCODED.pattern)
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


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def masked_value(text: str) -> str:
    """All that may be shown of one detail."""
    local, at, domain = text.replace("%40", "@").rpartition("@")
    if at and len(text.split()) == 1:
        return f"{local[:1]}{HIDDEN}@{domain}"
    digits = re.sub(r"\D", "", text)
    is_long_number = len(digits) > 2 * SHOWN_DIGITS and text[-1].isdigit() and len(digits) * 2 >= len(text)
    return HIDDEN + digits[-SHOWN_DIGITS:] if is_long_number else HIDDEN


def masked_text(text: str) -> str:
    """By shape alone, for a text whose records are not at hand."""
    return Mask().text(text)


def masked(value: Any, path: Sequence[str] = (), more: Sequence[str] = ()) -> Any:
    """A JSON value by itself. `path` is where it lies, and `more` has an action's own globs."""
    return Mask(more).value(value, path)


class Mask:
    """For one decision. Two details never get the same mask, so a changed one still reads as changed."""

    def __init__(self, globs: Sequence[str] = ()) -> None:
        self._globs = globs
        self._sought: dict[str, None] = {}
        self._pattern: Any = None
        self._done: dict[str, str] = {}  # a page shows one long text in several places
        self._alike: dict[str, dict[str, int]] = {}

    @property
    def has_hidden(self) -> bool:
        return bool(self._alike)

    def learn(self, value: Any, path: Sequence[str] = ()) -> None:
        """What a sensitive field holds is then hidden wherever else it is quoted."""
        if isinstance(value, dict):
            for key, part in value.items():
                self.learn(part, (*path, key))
        elif isinstance(value, list):
            for place, part in enumerate(value):
                self.learn(part, (*path, str(place)))
        elif self.covers(path, value):
            for line in map(str.strip, str(value).splitlines()):
                if self._is_telling(line, path) and len(self._sought) < MOST_SOUGHT and line not in self._sought:
                    self._sought[line], self._pattern, self._done = None, None, {}

    def covers(self, path: Sequence[str], value: Any) -> bool:
        """Whether the whole of this one value is hidden."""
        return type(value) in (str, int, float) and value != "" and is_sensitive(path, self._globs)

    def value(self, value: Any, path: Sequence[str] = ()) -> Any:
        """A copy of a JSON value that is fit to show. `path` is where it lies, such as ("params",)."""
        if isinstance(value, dict):
            return {self.text(key): self.value(part, (*path, key)) for key, part in value.items()}
        if isinstance(value, list):
            return [self.value(part, (*path, str(place))) for place, part in enumerate(value)]
        if self.covers(path, value):
            return self._in_place_of(str(value))
        return self.text(value) if isinstance(value, str) else value

    def text(self, text: str) -> str:
        if text not in self._done:
            self._done[text] = self._hide(_ENCODED.sub(self._hide_encoded, text) if "%" in text else text)
        return self._done[text]

    def _hide_encoded(self, found: Any) -> str:
        decoded = unquote(found[0])
        hidden = self._hide(decoded)
        return found[0] if hidden == decoded else hidden

    def _hide(self, text: str) -> str:
        spans: list[list[int]] = []
        for start, end in sorted(self._spans(text)):
            if spans and start < spans[-1][1]:
                spans[-1][1] = max(end, spans[-1][1])
            else:
                spans.append([start, end])
        parts, done = [], 0
        for start, end in spans:
            parts += [text[done:start], self._in_place_of(text[start:end])]
            done = end
        return "".join([*parts, text[done:]])

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        yield from ((detail.start, detail.start + len(detail.text)) for detail in details_in(text))
        if _CLUE.search(text):
            yield from (found.span() for found in _STREET.finditer(text))
        if self._sought:
            if self._pattern is None:
                longest_first = sorted(self._sought, key=len, reverse=True)
                self._pattern = re2.compile("(?i)" + "|".join(map(_literally, longest_first)))
            yield from (found.span() for found in self._pattern.finditer(text))

    def _in_place_of(self, detail: str) -> str:
        mask = masked_value(detail)
        alike = self._alike.setdefault(mask, {})
        number = alike.setdefault(detail, len(alike) + 1)
        return mask if number == 1 else f"{mask}\xa0#{number}"

    def _is_telling(self, text: str, path: Sequence[str]) -> bool:
        if len(text) > LONGEST_SOUGHT or HIDDEN[0] in text:
            return False
        if is_listed(path, self._globs):
            return len(text) >= SHORTEST_SOUGHT_IF_LISTED
        # One plain word, such as "paypal", gives nobody away.
        return len(text) >= SHORTEST_SOUGHT and not text.isalpha()


class NoMask(Mask):
    """For someone whose reveal has been logged."""

    def covers(self, path: Sequence[str], value: Any) -> bool:
        return False

    def text(self, text: str) -> str:
        return text


def _literally(text: str) -> str:
    is_word = text.isascii() and text[0].isalnum() and text[-1].isalnum()
    edge = r"\b" if is_word and len(text) < SHORTEST_SOUGHT_INSIDE_A_WORD else ""
    return edge + re2.escape(text) + edge
