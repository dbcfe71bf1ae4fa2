"""Column types for records that must come back exactly as they went in."""

import os
import time
from typing import Any
from uuid import UUID

import orjson
from django.db import models


def ordered_uuid() -> UUID:
    """A version 7 UUID. Rows made together sit together in an index."""
    bits = (time.time_ns() // 1_000_000) << 80 | int.from_bytes(os.urandom(10))
    return UUID(int=bits & ~(0xF << 76) & ~(0x3 << 62) | 0x7 << 76 | 0x2 << 62)


class ExactJSONField(models.Field):
    """JSON kept as text, because `jsonb` reorders keys, rewrites numbers and refuses NUL."""

    def db_type(self, connection: Any) -> str:
        return "text"

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else orjson.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None and self.null else orjson.dumps(value).decode()
