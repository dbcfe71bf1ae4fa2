"""A length of time in a tenant file."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError

LONGEST = timedelta(days=3653)

# Pydantic alone would also take 10, "10:00:00", "3 days" and "-PT1S".
_ISO_8601 = re.compile(
    r"P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=.)(\d+([.,]\d+)?H)?(\d+([.,]\d+)?M)?(\d+([.,]\d+)?S)?)?",
    re.ASCII,
)
_TIMEDELTA = TypeAdapter(timedelta)


def _parse(given: object) -> timedelta:
    if not isinstance(given, timedelta) and not (isinstance(given, str) and _ISO_8601.fullmatch(given)):
        raise _not_a_duration()
    try:
        duration = _TIMEDELTA.validate_python(given)
    except ValidationError:
        raise _not_a_duration() from None
    if not timedelta(0) <= duration <= LONGEST:
        raise _not_a_duration()
    return duration


def _not_a_duration() -> PydanticCustomError:
    return PydanticCustomError(
        "duration", "Give an ISO 8601 duration from zero to ten years, such as PT30S, PT4H or P1D"
    )


# A month is 30 days, and a year 365. In JSON it is written as ISO 8601 again.
Duration = Annotated[timedelta, BeforeValidator(_parse, json_schema_input_type=str)]
