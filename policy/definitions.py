"""The shapes of actions, gates, rules and standing authorizations, as written and as stored."""

from collections.abc import Callable
from datetime import date, timedelta
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StringConstraints,
)

from connectors.durations import Duration
from policy.ijson import LARGEST_INTEGER


class Class(StrEnum):
    """Who may act, from the loosest to the strictest."""

    AUTONOMOUS = "AUTONOMOUS"
    PROPOSE_CONFIRM = "PROPOSE_CONFIRM"
    HUMAN_ONLY = "HUMAN_ONLY"
    DENY = "DENY"


STRICTNESS = {each: rank for rank, each in enumerate(Class)}


def strictest(*classes: Class) -> Class:
    return max(classes, key=STRICTNESS.__getitem__)


def _literal_as_source(value: Any) -> Any:
    """YAML reads `people: 1` and `when: true` as a number and a boolean. Both are valid CEL."""
    return str(value).lower() if isinstance(value, int) else value


def any_case(fold: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: fold(value.strip()) if isinstance(value, str) else value)


def _positive(duration: timedelta) -> timedelta:
    if not duration:
        raise ValueError("must be longer than zero")
    return duration


def _email(text: str) -> str:
    local, _, domain = text.rpartition("@")
    if not local or not domain or len(text.split()) != 1:
        raise ValueError(f'"{text}" is not an email address')
    return text.lower()


def _text(longest: int, pattern: str | None = None) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=longest, pattern=pattern)


Cel = Annotated[str, _text(4_000), BeforeValidator(_literal_as_source)]
Name = Annotated[str, _text(100, r"^[\w][\w.:-]*$")]
Label = Annotated[str, _text(100)]
Identifier = Annotated[str, _text(100, r"^[A-Za-z_][A-Za-z0-9_]*$")]
Glob = Annotated[str, _text(200)]
Sentence = Annotated[str, _text(1_000)]
Email = Annotated[str, _text(254), AfterValidator(_email)]
Period = Annotated[Duration, AfterValidator(_positive)]
MinorUnits = Annotated[int, Field(strict=True, ge=0, le=LARGEST_INTEGER)]
Fraction = Annotated[float, Field(strict=True, ge=0, le=1)]
Visibility = Literal["person", "team", "org", "external", "public"]


class Definition(BaseModel):
    # An unknown key is refused: a misspelt control must not be a missing one.
    model_config = ConfigDict(frozen=True, extra="forbid")

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Requirement(Definition):
    that: Cel
    otherwise: Sentence = Field(alias="else")


class Write(Definition):
    method: Annotated[Literal["POST", "PUT", "PATCH", "DELETE"], any_case(str.upper)]
    path: str
    body: Cel | None = None


class Lookup(Definition):
    path: str
    settles: Period | None = None


class Compensator(Definition):
    action: Name
    params: Cel


def _compensator(value: Any) -> Any:
    if isinstance(value, str) and value != "irreversible":
        raise ValueError("write `irreversible`, or `{action: NAME, params: CEL}`")
    return None if value == "irreversible" else value


class OutcomeCheck(Definition):
    after: Period
    that: Cel


class ActionDefinition(Definition):
    title: Annotated[str, _text(200)]
    family: Name | None = None
    connection: Name | None = None
    gate: Name | None = None
    params: dict[str, Any]
    target: Cel
    amount: Cel = "0"
    currency: Cel | None = None
    people: Cel = "1"
    subject: Cel | None = None
    reversibility: Fraction
    visibility: Annotated[Visibility, any_case(str.lower)]
    reads: dict[Identifier, str] = {}
    fresh_for: Period = timedelta(minutes=15)
    depends_on: tuple[Cel, ...] = ()
    require: tuple[Requirement, ...] = ()
    write: Write | None = None
    lookup: Lookup | None = None
    expect: tuple[Cel, ...] = ()
    may_change: tuple[Glob, ...] | None = None
    # Required, so that nothing is irreversible by omission (I4). None is `irreversible`.
    compensator: Annotated[Compensator | None, BeforeValidator(_compensator)]
    window: Duration | None = None
    outcome: OutcomeCheck | None = None
    report_within: Period = timedelta(minutes=5)
    repeatable: StrictBool = False
    money: tuple[Glob, ...] = ()

    def as_json(self) -> dict[str, Any]:
        written = super().as_json()
        return written | {"compensator": written["compensator"] or "irreversible"}


class Gate(Definition):
    kind: Annotated[Literal["G1", "G2", "G3", "G4", "G5", "G6"], any_case(str.upper)] = "G1"
    reviewers: Label | None = None  # None: the owners alone
    backup: Label | None = None
    expiry: Period = timedelta(days=1)
    separation: StrictBool = False
    adjudicator: Email | None = None


class Rule(Definition):
    id: Name
    actions: Annotated[tuple[Glob, ...], Field(min_length=1)]
    when: Cel | None = None
    policy_class: Annotated[Class, any_case(str.upper)] = Field(alias="class")
    reason: Sentence


def _iso_date(value: Any) -> Any:
    try:
        return value if isinstance(value, date) else date.fromisoformat(value)
    except (TypeError, ValueError):
        raise ValueError("write the date as YYYY-MM-DD, such as 2030-12-31") from None


class Standing(Definition):
    id: Name
    actions: Annotated[tuple[Glob, ...], Field(min_length=1)]
    when: Cel | None = None
    total: MinorUnits | None = None
    count: MinorUnits | None = None
    per: Period
    until: Annotated[date, BeforeValidator(_iso_date)]
    signed_by: tuple[Email, ...] = ()
