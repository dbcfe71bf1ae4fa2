"""The inputs of a pre-check. They are stored whole, so that it can be run again with no network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from policy.expressions import Scope, scope


@dataclass(frozen=True, slots=True)
class Ask:
    """What is proposed. It never changes over a decision's life."""

    action: str
    params: dict[str, Any]
    agent: str
    key: str
    at: datetime
    evidence: Sequence[Any] = ()
    after: Sequence[str] = ()
    expected_effect: Sequence[str] = ()
    compensates: bool = False

    def scope(self, **more: Any) -> Scope:
        """`now` is the time of the proposal, unless it is given: what is approved must not drift."""
        return scope(**{"params": self.params, "agent": self.agent, "now": self.at, "key": self.key, **more})


@dataclass(frozen=True, slots=True)
class World:
    """What the action's reads found. They stop at the first that gives no record."""

    records: Mapping[str, Any] = field(default_factory=dict)
    invalid: str | None = None  # why a read can never succeed
    unreadable: str | None = None  # why a read did not succeed this time
