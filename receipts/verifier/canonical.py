"""The one form in which Sayso hashes JSON: RFC 8785.

The `rfc8785` library is pure Python, and took a third of the pipeline's time. Sorted orjson differs from it in two
things only, and the library is asked about those.
"""

import json
import re
from functools import lru_cache
from hashlib import sha256
from typing import Any

import orjson
import rfc8785

# Only these sort differently in UTF-16, which the RFC uses, and in UTF-8.
_SORTS_OTHERWISE = re.compile("[\ue000-\uffff]").search
_WHOLE_NUMBERS = re.compile(rb"\.0(?=[,\]}])").sub
_HAS_EXPONENT = re.compile(rb"e[-+]?\d+[,\]}]").search
_HAS_MINUS_ZERO = re.compile(rb"-0[,\]}]").search
_STRICTLY_SORTED = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER


@lru_cache(maxsize=4_096)
def _number(text: str) -> orjson.Fragment:
    return orjson.Fragment(rfc8785.dumps(float(text)))


_write = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
_read = json.JSONDecoder(parse_float=_number).decode


def canonical(value: Any) -> bytes:
    """Raises ValueError for what is not I-JSON."""
    try:
        if usual := _if_usual(value):
            return usual
        text = _write(value)
        return rfc8785.dumps(value) if _has_odd_order(text) else _sorted(text)
    except TypeError as error:
        raise ValueError(str(error)) from None


def _if_usual(value: Any) -> bytes | None:
    """Most values differ only by the `.0` of a whole number. Reading back shows if more than that was lost."""
    try:
        text = _WHOLE_NUMBERS(b"", orjson.dumps(value, option=_STRICTLY_SORTED))
    except TypeError:
        return None
    is_usual = type(value) in (dict, list) and not _HAS_EXPONENT(text) and not _HAS_MINUS_ZERO(text)
    return (
        text
        if is_usual and (text.isascii() or not _has_odd_order(text.decode())) and orjson.loads(text) == value
        else None
    )


def canonical_of_text(text: str) -> bytes | None:
    """The canonical form of JSON text, in half the time of parsing it first. None where that is needed after all."""
    try:
        return None if _has_odd_order(text) else _sorted(text)
    except TypeError:
        return None


def _has_odd_order(text: str) -> bool:
    return not text.isascii() and bool(_SORTS_OTHERWISE(text))


def _sorted(text: str) -> bytes:
    return orjson.dumps(_read(text), option=_STRICTLY_SORTED)


def digest(value: Any) -> str:
    return sha256(canonical(value)).hexdigest()
