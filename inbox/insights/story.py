"""One decision's history, with the moments that the figures turn on."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from decisions.states import AT_GATE, State
from policy.actions import Action

_WITH_A_PERSON = (*AT_GATE, State.NEEDS_EVIDENCE, State.PACKET_PREPARED)


class Happening(NamedTuple):
    kind: str
    at: datetime
    source: str
    person: UUID | None

    @property
    def state(self) -> str:
        """The one that it moved to, if it is a move."""
        return self.kind.removeprefix("decision.") if self.source else ""


@dataclass
class Story:
    decision: Any  # a row of `gathering.COLUMNS`
    action: Action | None  # None: it was never registered
    events: list[Happening] = field(default_factory=list)
    prechecks: list[tuple[datetime, dict[str, Any]]] = field(default_factory=list)  # if it was asked or granted
    told_at: dict[UUID, datetime] = field(default_factory=dict)  # by person: their first notification of it
    is_undone: bool = False  # a person's undo went through

    @cached_property
    def kinds(self) -> set[str]:
        return {event.kind for event in self.events}

    @cached_property
    def moves(self) -> list[Happening]:
        return [event for event in self.events if event.source]

    def first(self, *kinds: str) -> Happening | None:
        return next((event for event in self.events if event.kind in kinds), None)

    @cached_property
    def _first_into(self) -> dict[str, Happening]:
        """In the order in which they happened."""
        found: dict[str, Happening] = {}
        for move in self.moves:
            found.setdefault(move.state, move)
        return found

    def entered(self, states: Collection[str]) -> Happening | None:
        for state, move in self._first_into.items():
            if state in states:
                return move
        return None

    def left(self, state: str) -> Happening | None:
        return next((move for move in self.moves if move.source == state), None)

    @cached_property
    def asked(self) -> Happening | None:
        return self.entered((State.AWAITING_HUMAN, State.PACKET_PREPARED))

    @cached_property
    def while_asked(self) -> list[Happening]:
        """From the first asking up to the decision, or to the end if there was none."""
        since = self.events[self.events.index(self.asked) + 1 :] if self.asked else []
        return next((since[: place + 1] for place, event in enumerate(since) if _decides(event)), since)

    @cached_property
    def decided(self) -> Happening | None:
        """One approval of two, a question and "later" decide nothing."""
        return next(filter(_decides, self.while_asked[-1:]), None)

    @cached_property
    def is_approved(self) -> bool:
        return any(move.source in AT_GATE and move.state in (State.HOLDING, State.READY) for move in self.moves)

    @cached_property
    def asking_precheck(self) -> dict[str, Any]:
        """The one that sent it to a person."""
        return next((result for at, result in reversed(self.prechecks) if self.asked and at <= self.asked.at), {})


def _decides(event: Happening) -> bool:
    if event.source not in _WITH_A_PERSON or event.state in (*_WITH_A_PERSON, State.PROPOSED):
        return False
    return event.person is not None or event.state in (State.HOLDING, State.READY)
