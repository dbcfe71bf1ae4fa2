"""The inputs of a pre-check. They are stored whole, so that it can be run again with no network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from policy.expressions import Scope, scope

# Of the pre-check's steps, so that a stored one is replayed as it ran. The first had no `policy.review`,
# and in the second a standing authorization answered a rule's `min_confidence`.
EDITION = 3


@dataclass(frozen=True, slots=True)
class Ask:
    """What is proposed. Only its evidence can change over a decision's life."""

    action: str
    params: dict[str, Any]
    agent: str
    key: str
    at: datetime
    evidence: Sequence[Any] = ()
    after: Sequence[str] = ()
    expected_effect: Sequence[str] = ()
    compensates: bool = False  # or has its parent's authority in another way
    part: str = ""  # what it is to its parent, if not the reversal
    is_sequel: bool = False  # an action's definition called for it, so it needs no charter
    not_before: datetime | None = None
    self_confidence: float | None = None
    has_rationale: bool = False
    is_urgent: bool = False
    model_cost: int = 0
    purpose: str | None = None

    def scope(self, **more: Any) -> Scope:
        """`now` is the time of the proposal, unless it is given: what is approved must not drift."""
        return scope(**{"params": self.params, "agent": self.agent, "now": self.at, "key": self.key, **more})


@dataclass(frozen=True, slots=True)
class World:
    """What the action's reads found. They stop at the first that gives no record."""

    records: Mapping[str, Any] = field(default_factory=dict)
    invalid: str | None = None  # why a read can never succeed
    unreadable: str | None = None  # why a read did not succeed this time


class Circumstances(NamedTuple):
    """What Sayso's own records add. Every value is plain JSON."""

    edition: int = EDITION
    floor: str = "AUTONOMOUS"  # the class at the last pre-check, which may only rise (I3)
    is_first: bool = True  # no pre-check has got this far before
    admitted: bool = False  # it has been at a gate, or authorized
    asked: bool = False  # it has been at a gate
    edited: bool = False
    practice: bool = False
    reserved: bool = False  # an attempt may be out, and holds its share of every cap
    rejected_for: str | None = None  # a reviewer's reason for rejecting this same proposal within a day
    precedents: Sequence[str] = ()  # recent history that a person must see
    last_ran_at: str | None = None  # when the same proposal last did
    requested_by: str | None = None  # the person whose recorded request it answers
    suspected: Sequence[Mapping[str, str]] = ()  # instructions in its text. An input, since the detector will change
    case_is_flagged: bool = False  # another decision of its case holds some, and nobody has cleared them
    corrections: Sequence[str] = ()  # by reviewers, in its case
    taken_over: str | None = None  # why the agent must keep out of its case
    disputed: Sequence[str] = ()  # the facts that it rests on which their subjects have disputed
    follows_credit: bool = False  # it waits for a decision at a G2 gate

    switch: str = "NORMAL"
    graduation: str = "AUTONOMOUS"
    clamp: str = ""

    successes: int = 0
    successes_everywhere: int | None = None  # None unless the operator shares counts across tenants
    labels: int = 0
    hits: int = 0
    curve_labels: int = 0
    curve_value: float | None = None  # the tenant's curve, at this proposal's self_confidence
    shared_value: float | None = None

    usage: Mapping[str, Sequence[Any]] = {}  # by meter: how much is used, and when some of it next frees
    signers: Mapping[str, Sequence[Mapping[str, Any]]] = {}  # by standing authorization
