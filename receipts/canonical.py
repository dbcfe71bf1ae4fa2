"""The one form in which Sayso hashes JSON: RFC 8785."""

from hashlib import sha256
from typing import Any

import rfc8785


def canonical(value: Any) -> bytes:
    return rfc8785.dumps(value)


def digest(value: Any) -> str:
    return sha256(canonical(value)).hexdigest()
