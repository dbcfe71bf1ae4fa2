"""How a personal value stands in a body: as `{"$personal": HASH}`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

MARKER = "$personal"
# A body may quote anyone's JSON. Keys that could pass for the marker gain a `$`, and lose it when read.
_LOOKALIKE = re.compile(r"\$+personal").fullmatch
_MARKERS = re.compile(rb'\{"\$personal":"([0-9a-f]{64})"\}').findall
_SCALARS = {str, int, float, bool, type(None)}


@dataclass(frozen=True)
class Personal:
    """Plain JSON that enters the chain only as a salted hash, so that it can be erased."""

    value: Any = field(repr=False)
    about: tuple[str, ...] = ()


def conceal(value: Any, hash_of: Callable[[Personal], str]) -> Any:
    if isinstance(value, dict):
        return {
            f"${key}" if "$" in key and _LOOKALIKE(key) else key: (
                member if type(member) in _SCALARS else conceal(member, hash_of)
            )
            for key, member in value.items()
        }
    if isinstance(value, list | tuple):
        return [conceal(member, hash_of) for member in value]
    if isinstance(value, Personal):
        return {MARKER: hash_of(value)}
    return value


def reveal(value: Any, value_of: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        if MARKER in value:
            return value_of(_hash_in(value))
        return {key[1:] if _LOOKALIKE(key) else key: reveal(member, value_of) for key, member in value.items()}
    if isinstance(value, list):
        return [reveal(member, value_of) for member in value]
    return value


def concealed_in(canonical: bytes) -> set[str]:
    """The hashes of the markers in canonical JSON, where a quote that follows `{` or `,` is never inside a string."""
    hashes = _MARKERS(canonical)
    if len(hashes) != canonical.count(b'{"$personal":') + canonical.count(b',"$personal":'):
        raise ValueError("a marker holds something other than one hash")
    return {each.decode() for each in hashes}


def _hash_in(marker: dict[str, Any]) -> str:
    if len(marker) != 1 or not isinstance(marker[MARKER], str):
        raise ValueError("a marker holds something other than one hash")
    return marker[MARKER]
