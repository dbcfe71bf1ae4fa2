"""Mistakes in what a person or agent wrote, each named by its place, as in `rules[3] (ceiling).when`."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import ValidationError

Place = tuple[str | int, ...]


class Mistake(NamedTuple):
    place: Place
    problem: str

    def describe(self, document: Any = None) -> str:
        text, node = "", document
        for step in self.place:
            try:
                node = node[step]
            except (KeyError, IndexError, TypeError):
                node = None
            text += f"[{step}]{_label(node)}" if isinstance(step, int) else f".{step}"
        return f"{text.removeprefix('.')}: {self.problem}" if text else self.problem


def _label(entry: Any) -> str:
    names = (entry.get(key) for key in ("id", "email", "name")) if isinstance(entry, dict) else ()
    return next((f" ({name})" for name in names if isinstance(name, str) and name.isprintable()), "")


class BadFile(Exception):
    def __init__(self, mistakes: Iterable[Mistake], document: Any = None) -> None:
        self.mistakes, self.document = list(mistakes), document
        self.lines = [mistake.describe(document) for mistake in self.mistakes]
        super().__init__("\n".join(self.lines))


# Pydantic's own words for these are about Python.
PLAIN_WORDS = {
    "extra_forbidden": "there is no such setting; check its spelling and indentation",
    "missing": "this is required",
    "tuple_type": "must be a list",
    "list_type": "must be a list",
    "dict_type": "must be a mapping of names to values",
    "model_type": "must be a mapping of names to values",
    "int_type": "must be a whole number, with no quotes, separators or decimals",
    "float_type": "must be a number",
    "string_too_short": "cannot be empty",
    "string_type": "must be text; put it in quotes",
}


def from_validation(error: ValidationError) -> Iterator[Mistake]:
    for found in error.errors(include_url=False, include_input=False):
        problem = PLAIN_WORDS.get(found["type"]) or found["msg"].removeprefix("Value error, ")
        yield Mistake(tuple(step for step in found["loc"] if step != "[key]"), problem)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=1)
    return f'there is no {kind} "{name}"' + (f'; did you mean "{close[0]}"?' if close else "")
