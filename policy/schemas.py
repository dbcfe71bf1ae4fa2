"""JSON Schema for params, with no keyword that an agent's input can make slow."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import count
from typing import Any

import re2
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from receipts.canonical import canonical

MOST_STEPS = 100_000

_steps: ContextVar[Iterator[int]] = ContextVar("steps")
_QUIET = re2.Options()
_QUIET.log_errors = False


@lru_cache(maxsize=1_024)
def compiled_pattern(source: str) -> Any:
    """RE2 takes linear time. Raises `re2.error` for what it lacks, such as lookaheads."""
    return re2.compile(source, _QUIET)


def _pattern(validator: Any, source: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    if isinstance(instance, str) and not compiled_pattern(source).search(instance):
        yield ValidationError(f"{instance!r} does not match {source!r}")


def _unique_items(validator: Any, wanted: bool, instance: Any, schema: Any) -> Iterator[ValidationError]:
    """The library compares every pair."""
    if wanted and isinstance(instance, list) and len(set(map(canonical, instance))) < len(instance):
        yield ValidationError("an item appears more than once")


_Validator: Any = validators.extend(
    Draft202012Validator,
    validators={"pattern": _pattern, "uniqueItems": _unique_items},
    # JSON Schema takes 5.0 for an integer. CEL doesn't, and neither does a payment provider.
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int),
)


_evolve = _Validator.evolve


def _enter(validator: Any, **changes: Any) -> Any:
    """The library calls this for each subschema, even one that only a `$ref` leads to, which nothing has checked."""
    if (steps := _steps.get(None)) and next(steps) > MOST_STEPS:
        raise ValueError("too many steps")
    if isinstance(schema := changes.get("schema"), dict):
        if "patternProperties" in schema:
            raise ValueError("`patternProperties` can be made to hang")
        changes["schema"] = _without_dialect(schema)
    return _evolve(validator, **changes)


_Validator.evolve = _enter


def _without_dialect(schema: dict[str, Any]) -> dict[str, Any]:
    """A `$schema` would bring the library's own validator back."""
    return {keyword: value for keyword, value in schema.items() if keyword != "$schema"}


@contextmanager
def limited_steps() -> Iterator[None]:
    """Thirty definitions that each use the next twice would otherwise take a billion."""
    before = _steps.set(count(1))
    try:
        yield
    finally:
        _steps.reset(before)


def validator_for(schema: dict[str, Any]) -> Any:
    # With no registry of its own, a `$ref` would be fetched from the network.
    return _Validator(_without_dialect(schema), registry=Registry(), format_checker=Draft202012Validator.FORMAT_CHECKER)
