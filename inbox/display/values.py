"""Params, records and diffs as labelled rows."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from decisions.models import Decision
from inbox.display import money
from inbox.display.text import humanized
from policy.definitions import ActionDefinition

MOST_FIELDS = 300
MOST_CHANGES = 1_000
INLINE_LENGTH = 48
CONTEXT_LENGTH = 80
_BASIS_LABELS = {
    "amount.minor_units": "Amount",
    "amount.currency": "Currency",
    "action.version": "Version of the action",
    "people.count": "People affected",
    "people.subject": "Who it is about",
}

Path = tuple[str, ...]
Changes = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Field:
    label: str
    text: str

    @property
    def is_long(self) -> bool:
        return _is_long(self.text)


@dataclass(frozen=True)
class Difference:
    label: str
    before: str
    after: str

    @property
    def is_long(self) -> bool:
        return _is_long(self.before) or _is_long(self.after)


def _is_long(text: str) -> bool:
    return len(text) > INLINE_LENGTH or "\n" in text


def as_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def is_scalar(value: Any) -> bool:
    return not isinstance(value, dict | list)


def plain(value: Any) -> str:
    match value:
        case None:
            return "(not set)"
        case bool():
            return "Yes" if value else "No"
        case "" | []:
            return "(empty)"
        case list() if all(is_scalar(item) and "," not in str(item) for item in value):
            return ", ".join(map(plain, value))
        case dict() | list():
            return as_json(value)
    return str(value)


class Values:
    """Labels and formats one decision's values. A path starts with `params` or with the name of a read."""

    def __init__(self, decision: Decision, definition: ActionDefinition | None) -> None:
        self.currency, self._amount = decision.currency, decision.amount
        self._schema = definition.params if definition else {}
        self._globs = [glob.removeprefix("world.") for glob in definition.money] if definition else []
        named = definition and re.fullmatch(r"params(\.\w+)+", definition.amount)
        self._amount_path = named[0] if named else None
        preview = decision.precheck.result["preview"] if decision.precheck else []
        moved = filter(self._moves_the_amount, [*preview, *decision.verification.get("changes", [])])
        self._money_paths = {"amount.minor_units", self._amount_path, *(change["path"] for change in moved)}

    def is_money(self, path: str) -> bool:
        # A proposal that was refused before its pre-check ended has no currency.
        listed = path in self._money_paths or any(fnmatchcase(path, glob) for glob in self._globs)
        return listed and bool(self.currency)

    def param_label(self, path: Path) -> str:
        schema: Any = self._schema
        for step in path:
            schema = schema.get("properties", {}).get(step) if isinstance(schema, dict) else None
        if isinstance(schema, dict) and schema.get("title"):
            return str(schema["title"])
        return "Amount" if ".".join(("params", *path)) == self._amount_path and self.currency else _label(path)

    def params(self, params: Mapping[str, Any]) -> list[Field]:
        return [Field(self.param_label(path), self._text(("params", *path), value)) for path, value in _fields(params)]

    def record(self, name: str, record: Any) -> list[Field]:
        return [Field(_label(path) or "Value", self._text((name, *path), value)) for path, value in _fields(record)]

    def differences(self, changes: Changes) -> list[Difference]:
        rows = [self._difference(change) for change in changes[:MOST_CHANGES]]
        if rest := changes[MOST_CHANGES:]:
            before, after = ("\n".join(f"{c['path']}: {c[side]}" for c in rest) for side in ("before", "after"))
            rows.append(Difference(f"{len(rest):,} more", before, after))
        return rows

    def _difference(self, change: Mapping[str, Any]) -> Difference:
        path, old, new = change["path"].removeprefix("world."), change["before"], change["after"]
        steps = tuple(path.split("."))
        if steps[0] == "rules":
            before, after = ("Applies" if side else "Does not apply" for side in (old, new))
            is_whole = isinstance(old or new, dict)
            return Difference(f"Rule {steps[1]}", *((before, after) if is_whole else ("As it was", "Amended")))
        before, after = (self._text(steps, side, is_money=self._moves_the_amount(change)) for side in (old, new))
        if before == after and old != new:  # as with 5 and "5"
            before, after = as_json(old), as_json(new)
        label = self.param_label(steps[1:]) if steps[0] == "params" else _BASIS_LABELS.get(path) or _label(steps)
        return Difference(label, *_without_shared_ends(before, after))

    def _text(self, path: Path, value: Any, *, is_money: bool = False) -> str:
        if type(value) is int and (is_money or self.is_money(".".join(path))):
            return money.formatted(value, self.currency)
        return plain(value)

    def _moves_the_amount(self, change: Mapping[str, Any]) -> bool:
        before, after = change["before"], change["after"]
        return type(before) is type(after) is int and 0 < abs(after - before) == abs(self._amount)


def _label(path: Path) -> str:
    if not all(re.fullmatch(r"[\w -]+", step) for step in path):  # an expression, or an odd key
        return ".".join(path)
    return humanized(" ".join(f"#{int(step) + 1}" if re.fullmatch("[0-9]{1,4}", step) else step for step in path))


def _fields(value: Any) -> list[tuple[Path, Any]]:
    """A row for each leaf. Past the limit the value stays whole, so that nothing is ever left out."""
    leaves = list(islice(_leaves(value, ()), MOST_FIELDS + 1))
    if len(leaves) <= MOST_FIELDS:
        return leaves
    if isinstance(value, dict) and len(value) <= MOST_FIELDS:
        return [((key,), part) for key, part in value.items()]
    return [(("everything",), value)]


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and (value or not path):
        for key, part in value.items():
            yield from _leaves(part, (*path, key))
    elif isinstance(value, list) and not all(map(is_scalar, value)):
        for index, part in enumerate(value):
            yield from _leaves(part, (*path, str(index)))
    else:
        yield path, value


def _without_shared_ends(before: str, after: str) -> tuple[str, str]:
    """Brings the part of a long text that differs into view."""
    start = _shared_length(before, after)
    end = _shared_length(before[start:][::-1], after[start:][::-1])
    if start > 2 * CONTEXT_LENGTH:
        before, after = (f"…{text[start - CONTEXT_LENGTH :]}" for text in (before, after))
    if end > 2 * CONTEXT_LENGTH:
        before, after = (f"{text[: CONTEXT_LENGTH - end]}…" for text in (before, after))
    return before, after


def _shared_length(one: str, other: str) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
