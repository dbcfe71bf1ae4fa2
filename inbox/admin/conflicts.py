"""Two admins never overwrite each other: a form carries a fingerprint of what it showed."""

from hashlib import sha256
from typing import Any

import orjson

from connectors import vault


class Refused(Exception):
    """Nothing was changed. The message says why, to the admin."""


class ChangedMeanwhile(Refused):
    def __init__(self, current: Any) -> None:
        super().__init__("Someone else changed this after you opened it, so nothing was done. Look again.")
        self.current = current


def fingerprint(value: Any) -> str:
    return sha256(orjson.dumps(value, default=vault.fingerprint)).hexdigest()


def require_unchanged(current: Any, seen: str) -> None:
    if fingerprint(current) != seen:
        raise ChangedMeanwhile(current)
