"""Differences between two JSON values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_ABSENT = object()


@dataclass(frozen=True, slots=True)
class Change:
    path: tuple[str, ...]
    before: Any
    after: Any

    def is_under(self, prefix: str) -> bool:
        """Whether a dotted path, in which `*` stands for any one step, covers this change."""
        steps = prefix.split(".")
        return len(steps) <= len(self.path) and all(
            step in ("*", own) for step, own in zip(steps, self.path, strict=False)
        )

    def overlaps(self, other: "Change") -> bool:
        return all(mine == theirs for mine, theirs in zip(self.path, other.path, strict=False))

    def as_json(self) -> dict[str, Any]:
        return {"path": ".".join(self.path), "before": self.before, "after": self.after}


def diff(before: Any, after: Any) -> list[Change]:
    """The smallest parts that differ. A list whose length changed is one part; an absent key shows as null."""
    return list(_walk(before, after, ()))


def _walk(before: Any, after: Any, path: tuple[str, ...]) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _walk(before.get(key, _ABSENT), after.get(key, _ABSENT), (*path, key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _walk(old, new, (*path, str(index)))
    # Python holds True equal to 1, and JSON doesn't.
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield Change(path, None if before is _ABSENT else before, None if after is _ABSENT else after)
