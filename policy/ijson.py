"""Reads JSON that means the same to every program: I-JSON (RFC 7493), with no NUL and bounded nesting."""

import json
import re
from collections import Counter
from math import isfinite
from typing import Any

DEEPEST = 32
LARGEST_INTEGER = 2**53 - 1
# Text with no aliases can't reach this within any size limit. YAML's aliases can.
MOST_VALUES = 2_000_000
_UNFIT_CHARACTER = re.compile("[\0\ud800-\udfff]")


class UnfitJSON(ValueError):
    def __init__(self, problem: str, path: tuple[str | int, ...] = ()) -> None:
        super().__init__(problem)
        self.path = path


def loads(text: str) -> Any:
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise UnfitJSON(f"not valid JSON: {error}") from None
    except RecursionError:
        raise UnfitJSON(f"nested more than {DEEPEST} deep") from None
    except UnfitJSON:
        raise
    except ValueError:
        raise UnfitJSON("an integer has too many digits") from None
    check(value)
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise UnfitJSON(f"the key {json.dumps(key[:100])} appears twice in one object")
    return found


def check(value: Any) -> None:
    pending: list[tuple[tuple[str | int, ...], Any]] = [((), value)]
    for _ in range(MOST_VALUES):
        if not pending:
            return
        path, value = pending.pop()
        if problem := _problem(value, len(path)):
            raise UnfitJSON(problem, path)
        if isinstance(value, dict):
            pending += [((*path, key), item) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [((*path, index), item) for index, item in enumerate(value)]
    raise UnfitJSON(f"more than {MOST_VALUES:,} values")


def _problem(value: Any, depth: int) -> str | None:
    match value:
        case str():
            return "text holds a NUL or a lone surrogate" if _UNFIT_CHARACTER.search(value) else None
        case None | bool():
            return None
        case int():
            return "an integer is past 2^53; write it as text" if abs(value) > LARGEST_INTEGER else None
        case float():
            return None if isfinite(value) else "a number is not finite"
        case dict() | list() if depth >= DEEPEST:
            return f"nested more than {DEEPEST} deep"
        case dict():
            if all(isinstance(key, str) and not _UNFIT_CHARACTER.search(key) for key in value):
                return None
            return "a key is not text, or holds a NUL or a lone surrogate"
        case list():
            return None
    return f"JSON cannot hold a value of type {type(value).__name__}"
