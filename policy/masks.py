"""Hides the details that `sensitive` finds, and shows enough of each to tell them apart."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

import re2

from policy.sensitive import ENCODED, details_in, is_listed, is_sensitive, streets_in

HIDDEN = "••••"
SHOWN_DIGITS = 4
MOST_SOUGHT, LONGEST_SOUGHT = 300, 200
# Shorter values would be found by chance, in prose that is not about them.
SHORTEST_SOUGHT, SHORTEST_SOUGHT_IF_LISTED, SHORTEST_SOUGHT_INSIDE_A_WORD = 5, 3, 8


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
            self._done[text] = self._hide(ENCODED.sub(self._hide_encoded, text) if "%" in text else text)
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
        yield from streets_in(text)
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
