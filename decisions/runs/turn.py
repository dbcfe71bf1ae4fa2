"""One transaction on one locked run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from decisions.batch import LEASE, Batch
from decisions.models import Run, StepTaken
from decisions.runs import alerts, receipts
from decisions.runs.memory import Memory
from policy import store

MOST_PROBLEMS = 20


@dataclass(eq=False)
class Errand:
    """Slow work for one run. It is done after the turn commits, and `then` takes its result under the same lease."""

    run_id: UUID
    agent_id: UUID
    lease: UUID
    run: Callable[[], Any]
    then: Callable[["Turn", Any], None]
    is_thinking: bool
    result: Any = None


class Turn:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.batch = Batch([], store.hold_current([run.tenant_id]))
        self.now = self.batch.now
        self.book, self.controls = self.batch.in_force[run.tenant_id]  # as they are now, not as pinned
        self.errand: Errand | None = None

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.run)

    def level(self, connection: str | None = None) -> str:
        return self.controls.level(self.run.agent.name, connection)

    def go_on(self, state: Run.State | None = None) -> None:
        self.run.state = state or self.run.state
        self.wait(self.now)

    def wait(self, until: datetime | None, reason: str = "") -> None:
        run = self.run
        run.next_action_at, run.lease, run.deferred, run.reason = until, None, bool(reason), _storable(reason)

    def send(self, errand: Callable[[], Any], then: Callable[["Turn", Any], None]) -> None:
        run = self.run
        run.next_action_at, run.lease = self.now + LEASE, uuid4()
        self.errand = Errand(run.id, run.agent_id, run.lease, errand, then, run.state == Run.State.THINKING)

    def report(self, problem: str) -> None:
        """Something that the run goes on without."""
        if problem not in self.run.problems and len(self.run.problems) < MOST_PROBLEMS:
            self.run.problems = [*self.run.problems, problem]
            self._alert(problem)

    def fail(self, reason: str) -> None:
        self._alert(reason)
        self.close(Run.State.FAILED, reason)

    def close(self, state: Run.State, reason: str) -> None:
        run = self.run
        if run.state == Run.State.READING:
            receipts.log_access(self.batch, run, self.memory)
        elif run.state == Run.State.ACTING:
            StepTaken.objects.filter(pursuit__run=run, awaited=True).update(awaited=False)
        self.wait(None)
        run.state, run.reason, run.closed_at = state, _storable(reason), self.now
        receipts.seal_run(self.batch, run)

    def _alert(self, what: str) -> None:
        name = self.run.agent.name
        # An error's text may quote a record.
        summary = f"A run of {name} met a fault." + ("" if self.run.confidential else f" {what}")
        alerts.trouble(self.batch, self.book, name, summary, run_id=self.run.id)


def _storable(text: str) -> str:
    return text.replace("\0", "\ufffd")


@contextmanager
def locked(runs: QuerySet[Run], *, skip_locked: bool = False) -> Iterator[Turn | None]:
    with transaction.atomic():
        run = (
            runs.select_related("agent__tenant")
            .select_for_update(skip_locked=skip_locked, of=["self"], no_key=True)
            .first()
        )
        if run is None:
            yield None
            return
        yield (turn := Turn(run))
        turn.batch.finish()
        run.save()
