"""The shapes of actions, gates, rules, budgets and standing authorizations, as written and as stored."""

from collections import Counter
from collections.abc import Iterable
from datetime import time, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BeforeValidator, Field, StrictBool, model_validator

from connectors.durations import Duration
from policy.fields import (
    Cel,
    Count,
    Day,
    Definition,
    Email,
    Fraction,
    Glob,
    Globs,
    Identifier,
    Label,
    MinorUnits,
    Name,
    Period,
    Sentence,
    TimeOfDay,
    Visibility,
    Zone,
    any_case,
    made_of,
    text,
)
from policy.paths import split_connection


class Class(StrEnum):
    """Who may act, from the loosest to the strictest."""

    AUTONOMOUS = "AUTONOMOUS"
    PROPOSE_CONFIRM = "PROPOSE_CONFIRM"
    HUMAN_ONLY = "HUMAN_ONLY"
    DENY = "DENY"


OBSERVED = "observed"  # in `world`: the facts that an agent reports beside a cooperative action
STRICTNESS = {each: rank for rank, each in enumerate(Class)}


def strictest(*classes: Class) -> Class:
    return max(classes, key=STRICTNESS.__getitem__)


class FollowUp(Definition):
    """Another action, which Sayso proposes."""

    action: Name
    params: Cel


class Requirement(Definition):
    that: Cel
    otherwise: Sentence = Field(alias="else")
    wait: Period | None = None  # from the proposal, for it to come true
    unless: Cel | None = None  # ends the wait
    instead: FollowUp | None = None  # for a person, when this is false


class Write(Definition):
    method: Annotated[Literal["POST", "PUT", "PATCH", "DELETE"], any_case(str.upper)]
    path: str
    body: Cel | None = None


class Lookup(Definition):
    path: str
    settles: Period | None = None


class Sequel(FollowUp):
    when: Cel | None = None


class Each(Definition):
    """A group message's recipients, and the action that reaches one of them."""

    of: Cel
    action: Name
    params: Cel
    correction: FollowUp | None = None  # for each whom it reached, if it missed others


def _compensator(value: Any) -> Any:
    if isinstance(value, str) and value != "irreversible":
        raise ValueError("write `irreversible`, or `{action: NAME, params: CEL}`")
    return None if value == "irreversible" else value


class OutcomeCheck(Definition):
    after: Period | None = None
    at: Cel | None = None
    that: Cel

    @model_validator(mode="after")
    def _says_when(self) -> "OutcomeCheck":
        if (self.after is None) == (self.at is None):
            raise ValueError("give either `after`, a duration, or `at`, CEL that gives a time")
        return self


class Evidence(Definition):
    """Something that must be in hand before the action may run without a person."""

    name: Label
    present: Cel | None = None  # None: the agent must cite it, by this name
    supports: Cel | None = None
    as_of: Cel | None = None
    fresh_for: Period | None = None


class Message(Definition):
    text: Label  # the param that holds it
    to: Cel | None = None
    channel: Label | None = None
    attachments: Cel | None = None
    draft: Cel | None = None
    customer_wrote: Cel | None = None  # details that stand here may be repeated back
    templates: dict[Name, Cel] = {}  # tier C


class ActionDefinition(Definition):
    title: Annotated[str, text(200)]
    description: Annotated[str, text(10_000)] | None = None
    family: Name | None = None
    connection: Name | None = None
    gate: Name | None = None
    params: dict[str, Any]
    target: Cel | None = None  # None: one of its own for each different `params`
    amount: Cel = "0"
    currency: Cel | None = None
    people: Cel = "1"
    subject: Cel | None = None
    reversibility: Fraction
    visibility: Annotated[Visibility, any_case(str.lower)]
    reads: dict[Identifier, str] = {}
    fresh_for: Annotated[Period, Field(ge=timedelta(seconds=10))] = timedelta(minutes=15)
    depends_on: tuple[Cel, ...] = ()
    require: tuple[Requirement, ...] = ()
    write: Write | None = None
    tool: Label | None = None  # of an MCP server, in place of `write`
    tool_digest: Annotated[str, made_of("[0-9a-f]{32}", "32 hex digits, as `sayso tools` shows it")] | None = None
    each: Each | None = None  # likewise
    dry_run: Write | None = None  # at a path where the provider only says what the write would do
    lookup: Lookup | None = None
    read_back: dict[Identifier, str] = {}
    expect: tuple[Cel, ...] = ()
    may_change: tuple[Glob, ...] | None = None
    # Required, so that nothing is irreversible by omission (I4). None is `irreversible`.
    compensator: Annotated[FollowUp | None, BeforeValidator(_compensator)]
    window: Duration | None = None
    hold_when: Cel | None = None  # holds back what could otherwise only be undone afterwards
    hold_for: Period | None = None  # None: the window
    then: Annotated[tuple[Sequel, ...], Field(max_length=10)] = ()
    outcome: OutcomeCheck | None = None
    report_within: Period = timedelta(minutes=5)
    repeatable: StrictBool = False
    money: tuple[Glob, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    outreach: StrictBool = False
    quiet_waiver: Cel | None = None
    purpose: Sentence | None = None  # makes it a read
    message: Message | None = None
    tags: Cel | None = None  # None: the params with a usual name for them
    sensitive: tuple[Glob, ...] = ()
    audit: Name | None = None  # a G6 gate
    holding_reply: FollowUp | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_read_cannot_be_taken_back(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("purpose"):
            return {"reversibility": 1.0, "visibility": "person", "compensator": "irreversible"} | given
        return given

    @property
    def record_names(self) -> list[str]:
        """What `world` may hold."""
        return list(self.reads) if self.connection else [OBSERVED]

    @cached_property
    def calls_to_read(self) -> Counter[str]:
        return self._by_connection(self.reads)

    @cached_property
    def calls_to_read_back(self) -> Counter[str]:
        return self._by_connection(self.read_back)

    @cached_property
    def calls_to_act(self) -> Counter[str]:
        """The read at the claim, the write, and the first look at what it did."""
        reads = self.calls_to_read
        return reads if self.each else reads + reads + self.calls_to_read_back + Counter([self.connection or ""])

    @cached_property
    def connections(self) -> set[str]:
        """Its own, and those that it reads from."""
        return {self.connection, *self.calls_to_read, *self.calls_to_read_back} if self.connection else set()

    @cached_property
    def own_reads(self) -> list[str]:
        """Those that its write could change."""
        return [name for name, path in self.reads.items() if split_connection(path)[0] in (None, self.connection)]

    def _by_connection(self, reads: dict[str, str]) -> Counter[str]:
        return Counter(split_connection(path)[0] or self.connection or "" for path in reads.values())

    def as_json(self) -> dict[str, Any]:
        written = super().as_json()
        return written | {"compensator": written["compensator"] or "irreversible"}


WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
Weekday = Annotated[Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"], any_case(lambda day: day.lower()[:3])]


class Shift(Definition):
    days: Annotated[tuple[Weekday, ...], Field(min_length=1)]
    start: TimeOfDay = Field(alias="from")
    until: TimeOfDay  # at or before `from`: on the next day
    timezone: Zone | None = None


class Gate(Definition):
    kind: Annotated[Literal["G1", "G2", "G3", "G4", "G5", "G6"], any_case(str.upper)] = "G1"
    reviewers: Label | None = None  # None: the owners alone
    backup: Label | None = None
    expiry: Period = timedelta(days=1)
    separation: StrictBool = False
    adjudicator: Email | None = None
    owner: Email | None = None  # of the queue, who is asked after the backup
    limits: dict[Label, MinorUnits] = {}  # the most that a group may approve. A group named here reviews too
    staffed: Annotated[tuple[Shift, ...], Field(max_length=50)] = ()
    safe_window: Period | None = None
    capacity: Count | None = None
    gather_for: Duration = timedelta(minutes=2)  # how long an agent has for missing evidence, before a person is asked
    consult: Name | None = None  # its G5 gate. None: the first
    expert: Email | None = None  # of a G5 gate. None: the owners
    sample: Fraction = 1.0  # of a G6 gate

    @property
    def first_groups(self) -> tuple[str, ...]:
        """Those that answer from the start."""
        limited = (group for group in self.limits if group != self.backup)
        return tuple(dict.fromkeys(filter(None, (self.reviewers, *limited))))

    @property
    def most_timeouts(self) -> int:
        """It goes to the backup, then to the queue's owner too, and then expires."""
        return 2 if self.backup else int(self.owner is not None)

    def lets_approve(self, groups: Iterable[str], amount: int, *, is_own_currency: bool) -> bool:
        """Whether one of these groups has a limit that is high enough, or none at all."""
        return any(
            group not in self.limits or not amount or (is_own_currency and abs(amount) <= self.limits[group])
            for group in groups
        )


class QuietHours(Definition):
    start: TimeOfDay = Field(alias="from")
    until: TimeOfDay
    unless: Cel | None = None


NIGHT = QuietHours.model_validate({"from": time(21), "until": time(8)})


class Limit(Definition):
    count: Count
    per: Period
    each: Cel | None = None  # counts apart for each value of this


class Example(Definition):
    action: Name
    params: dict[str, Any] = {}
    world: dict[str, Any] = {}
    agent: str = ""
    at: AwareDatetime | None = None
    matches: StrictBool


class Consultation(Definition):
    gate: Name
    question: Sentence


class Rule(Definition):
    id: Name
    actions: Globs
    when: Cel | None = None
    policy_class: Annotated[Class, any_case(str.upper)] | None = Field(None, alias="class")  # None: obligations only
    reason: Sentence
    examples: tuple[Example, ...] = ()

    always_ask: StrictBool = False
    urgent: StrictBool = False
    route: Name | None = None
    expiry: Period | None = None
    on_expiry: Literal["escalate", "expire"] = "escalate"
    quorum: Annotated[Count, Field(le=10)] = 1
    window: Period | None = None
    max_blast_radius: Fraction | None = None
    max_novelty: Fraction | None = None
    min_confidence: Fraction | None = None
    quiet_hours: QuietHours | None = None
    limit: Limit | None = None
    consult: Consultation | None = None

    def substance(self) -> dict[str, Any]:
        """What it does to an action that it matches. Rewording or widening it changes none of this."""
        return self.model_dump(
            mode="json", by_alias=True, exclude_defaults=True, exclude={"id", "actions", "reason", "examples"}
        )


class ModelBudget(Definition):
    per_day: MinorUnits | None = None
    per_person_month: MinorUnits | None = None


class OutreachBudget(Definition):
    per_person_day: Count = 3
    per_day: Count | None = None  # None: four for each person


class Envelope(Definition):
    actions: Globs
    total: MinorUnits
    per: Period
    hard: StrictBool = False


class Quota(Definition):
    calls: Count
    per: Period


class Budgets(Definition):
    model: ModelBudget = ModelBudget()
    outreach: OutreachBudget = OutreachBudget()
    quiet_hours: QuietHours | None = NIGHT
    envelopes: dict[Name, Envelope] = {}
    quotas: dict[Name, Quota] = {}  # by connection
    max_hold: Period = timedelta(days=1)


class Standing(Definition):
    id: Name
    actions: Globs
    when: Cel | None = None
    total: MinorUnits | None = None
    count: MinorUnits | None = None
    per: Period
    until: Day
    signed_by: tuple[Email, ...] = ()

    def terms(self) -> dict[str, Any]:
        """What a signature is given to."""
        return {name: value for name, value in self.as_json().items() if name != "signed_by"}
