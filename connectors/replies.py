"""Turns a provider's JSON into a value that can be hashed, stored and shown."""

import json
import math
from typing import Any

from connectors.interface import Found, Unreadable
from connectors.redaction import Redactor

MAX_DEPTH = 64


class _Unusable(ValueError):
    pass


def parse_reply(content: bytes, redact: Redactor) -> Found | Unreadable:
    if not content.strip():
        return Found(None)
    try:
        return Found(_cleaned(_DECODER.decode(content.decode()), redact, MAX_DEPTH))
    except _Unusable as error:
        return Unreadable(str(error), outage=False)
    except RecursionError:
        return Unreadable(f"The reply nests deeper than {MAX_DEPTH} levels.", outage=False)
    except ValueError:
        return Unreadable("The reply is not JSON in UTF-8.", outage=False)


def _cleaned(value: Any, redact: Redactor, levels_left: int) -> Any:
    if isinstance(value, str):
        value.encode()  # refuses a lone surrogate
        # CEL would stop reading at a NUL, and Postgres refuses one.
        return redact.text(value.replace("\0", "\ufffd"))
    if isinstance(value, dict | list):
        if not levels_left:
            raise RecursionError
        if isinstance(value, list):
            return [_cleaned(member, redact, levels_left - 1) for member in value]
        return {_cleaned(key, redact, 0): _cleaned(member, redact, levels_left - 1) for key, member in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        raise _Unusable("The reply holds a number that is NaN or infinite.")
    return redact.number(value) if type(value) is int else value


def _integer(digits: str) -> int | str:
    """RFC 8785 stops at 2^53. Larger integers are nearly always ids, so their digits are kept as text."""
    return int(digits) if len(digits) <= 17 and abs(int(digits)) < 2**53 else digits


_DECODER = json.JSONDecoder(parse_int=_integer)
