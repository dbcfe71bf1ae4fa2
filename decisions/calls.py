"""The network work that a stage asks for, and what is remembered of its decision while it is out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID

from decisions.connections import Line, Watched
from decisions.models import (
    Attempt,
    Decision,
)
from receipts import bulk

if TYPE_CHECKING:
    from decisions.batch import Batch, Results


class Memory(NamedTuple):
    """What a batch knew of a decision as it committed. It holds for as long as the row keeps this version."""

    version: str
    stored: bulk.Record
    attempts: list[Attempt] | None
    snapshots: dict[str, Any]


@dataclass(eq=False)
class Call:
    """Network work for one decision. It runs after the batch commits, and `then` takes its result."""

    decision: Decision
    lease: UUID
    run: Callable[[], Any]
    then: Callable[["Batch", "Results"], None]
    connectors: list[Watched]
    is_write: bool
    result: Any = None
    memory: Memory | None = None
    # A read that its thread makes straight afterwards, if `is_worth_following` the result. It comes back by itself.
    following: "Call | None" = None
    is_worth_following: Callable[[Any], bool] = lambda result: False
    followed_by: "Call | None" = None

    @property
    def line(self) -> Line:
        """The connection that it waits for."""
        return next((each for each in self.connectors if each.is_calling), self.connectors[0]).line
