"""Params, records and diffs as labelled rows."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from decisions.details import learn_from, steps_of
from decisions.models import Decision
from inbox.display import money, schemas
from inbox.display.text import humanized, listed
from policy.definitions import ActionDefinition
from policy.masks import Mask
from policy.sensitive import details_in

MOST_FIELDS = 300
MOST_CHANGES = 1_000
MOST_ADDED = 5
INLINE_LENGTH = 48
CONTEXT_LENGTH = 80
_BASIS_LABELS = {
    "amount.minor_units": "Amount",
    "amount.currency": "Currency",
    "action.version": "Version of the action",
    "people.count": "People affected",
    "people.subject": "Who it is about",
    "message.to": "Recipient",
    "message.attachments": "Attachments",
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

    @property
    def is_opaque(self) -> bool:
        """A UUID, a hash or the like, which nobody reads."""
        return bool(re.fullmatch(r"[0-9a-f.-]{32,}", self.text))


@dataclass(frozen=True)
class Difference:
    label: str
    before: str
    after: str
    sentence: str = ""  # in place of the two sides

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
        case "" | [] | dict() if not value:
            return "(empty)"
        case list() if all(is_scalar(item) and "," not in str(item) for item in value):
            return ", ".join(map(plain, value))
        case dict() | list():
            return as_json(value)
    return str(value)


class Values:
    """Labels, masks and formats one decision's values. A path starts with `params` or with the name of a read."""

    def __init__(self, decision: Decision, definition: ActionDefinition | None, mask: Mask) -> None:
        self._mask = mask
        self.currency, self._amount = decision.currency, decision.amount
        self._schema = definition.params if definition else {}
        self._globs = [glob.removeprefix("world.") for glob in definition.money] if definition else []
        named = definition and re.fullmatch(r"params(\.\w+)+", definition.amount)
        self.amount_path = named[0] if named else None
        preview = decision.precheck.result["preview"] if decision.precheck else []
        moved = filter(self._moves_the_amount, [*preview, *decision.verification.get("changes", [])])
        self._money_paths = {"amount.minor_units", self.amount_path, *(change["path"] for change in moved)}

    def is_money(self, path: str) -> bool:
        # A proposal that was refused before its pre-check ended has no currency.
        listed = path in self._money_paths or any(fnmatchcase(path, glob) for glob in self._globs)
        return listed and bool(self.currency)

    def param_label(self, path: Path) -> str:
        if path and (title := schemas.at(self._schema, path).get("title")) and not path[-1].isdigit():
            return f"{_label(path[:-1])}: {title}" if len(path) > 1 else str(title)
        return "Amount" if ".".join(("params", *path)) == self.amount_path and self.currency else _label(path)

    def params(self, params: Mapping[str, Any]) -> list[Field]:
        return [
            Field(self.param_label(path) or "Everything", self._text(("params", *path), value))
            for path, value in fields_of(params)
        ]

    def record(self, name: str, record: Any) -> list[Field]:
        return [Field(_label(path) or "Value", self._text((name, *path), value)) for path, value in fields_of(record)]

    def differences(self, changes: Changes) -> list[Difference]:
        learn_from(self._mask, changes)
        rows = [self._difference(change) for change in changes[:MOST_CHANGES]]
        # Several changes may be told by one sentence.
        rows = list({row.sentence or place: row for place, row in enumerate(rows)}.values())
        if rest := changes[MOST_CHANGES:]:
            before, after = (
                "\n".join(f"{each['path']}: {self._text(steps_of(each), each[side])}" for each in rest)
                for side in ("before", "after")
            )
            rows.append(Difference(f"{len(rest):,} more", before, after))
        return rows

    def effects(self, changes: Changes) -> list[Difference]:
        """As `differences`, but an entry that was added to a list is told field by field."""
        learn_from(self._mask, changes)
        added = [
            Difference(_label(steps_of(change)), "", "", self._entry((*steps_of(change), str(place)), entry))
            for change in changes
            for place, entry in _added_by(change)
        ]
        return [*self.differences([each for each in changes if not _added_by(each)]), *added]

    def _entry(self, path: Path, entry: Mapping[str, Any]) -> str:
        fields = (f"{_label(steps)}: {self._text((*path, *steps), value)}" for steps, value in fields_of(entry))
        return f"One more. {' · '.join(fields)}"

    def _difference(self, change: Mapping[str, Any]) -> Difference:
        steps, old, new = steps_of(change), change["before"], change["after"]
        path = ".".join(steps)
        if re.fullmatch(r"plan_version|evidence(\.\d+(\..*)?)?", change["path"]):
            return _in_words(change, self._mask)
        if steps[0] == "rules":
            before, after = ("Applies" if side else "Does not apply" for side in (old, new))
            is_whole = isinstance(old or new, dict)
            return Difference(f"Rule {steps[1]}", *((before, after) if is_whole else ("As it was", "Amended")))
        before, after = (self._text(steps, side, is_money=self._moves_the_amount(change)) for side in (old, new))
        if before == after and old != new:  # as with 5 and "5"
            before, after = (as_json(self._mask.value(side, steps)) for side in (old, new))
        label = self.param_label(steps[1:]) if steps[0] == "params" else _BASIS_LABELS.get(path) or _label(steps)
        return Difference(label, *_without_shared_ends(before, after))

    def _text(self, path: Path, value: Any, *, is_money: bool = False) -> str:
        if type(value) is int and (is_money or self.is_money(".".join(path))):
            return money.formatted(value, self.currency)
        return plain(self._mask.value(value, path))

    def _moves_the_amount(self, change: Mapping[str, Any]) -> bool:
        before, after = change["before"], change["after"]
        return type(before) is type(after) is int and 0 < abs(after - before) == abs(self._amount)


def _added_by(change: Mapping[str, Any]) -> list[tuple[int, dict[str, Any]]]:
    """With their places. None unless it adds a few records to a list, and does nothing else."""
    old, new = change["before"], change["after"]
    if not (isinstance(old, list) and isinstance(new, list) and 0 < len(new) - len(old) <= MOST_ADDED):
        return []
    added = [(place, entry) for place, entry in enumerate(new) if entry not in old]
    is_all = [entry for entry in new if entry in old] == old
    return added if is_all and all(isinstance(entry, dict) and entry for _, entry in added) else []


def _in_words(change: Mapping[str, Any], mask: Mask) -> Difference:
    old, new = change["before"], change["after"]
    if change["path"] == "plan_version":
        said = f"Now version {new or 1}, in place of {old or 1}." + " An assumption was corrected." * bool(new)
        return Difference("Plan", "", "", said)
    if change["path"] != "evidence" or not (isinstance(old, list) and isinstance(new, list)):
        return Difference("Evidence", "", "", "The agent replaced some of it with a newer version.")
    added = [item for item in new if item not in old]
    names = [mask.text(str(item["name"])) for item in added if isinstance(item, dict) and item.get("name")]
    said = f"The agent sent {len(added)} new item{'s' * (len(added) != 1)}{': ' * bool(names)}{listed(names)}."
    return Difference("Evidence", "", "", said)


def _label(path: Path) -> str:
    # An expression or an odd key stays as it is, and so does one that a mask would no longer know.
    if not all(re.fullmatch(r"[\w -]+", step) and not any(details_in(step)) for step in path):
        return ".".join(path)
    return humanized(" ".join(f"#{int(step) + 1}" if re.fullmatch("[0-9]{1,4}", step) else step for step in path))


def fields_of(value: Any) -> list[tuple[Path, Any]]:
    """A row for each leaf. Past the limit the value stays whole, so that nothing is ever left out."""
    leaves = list(islice(_leaves(value, ()), MOST_FIELDS + 1))
    if len(leaves) <= MOST_FIELDS:
        return leaves
    if isinstance(value, dict) and len(value) <= MOST_FIELDS:
        return [((key,), part) for key, part in value.items()]
    return [((), value)]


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
