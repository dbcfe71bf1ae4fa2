"""JSON Schema for params, with no keyword that an agent's input can make slow."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2
from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry

from receipts.canonical import canonical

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


_Validator = validators.extend(
    Draft202012Validator,
    validators={"pattern": _pattern, "uniqueItems": _unique_items},
    # JSON Schema takes 5.0 for an integer. CEL doesn't, and neither does a payment provider.
    type_checker=Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int),
)


def validator_for(schema: dict[str, Any]) -> Any:
    # A `$schema` would bring the library's own validator back at each `$ref` to the root.
    own = {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
    # With no registry of its own, a `$ref` would be fetched from the network.
    return _Validator(own, registry=Registry(), format_checker=Draft202012Validator.FORMAT_CHECKER)
