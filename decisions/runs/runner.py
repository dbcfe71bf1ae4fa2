"""The loop that moves runs on. It has threads of its own, so that no run holds up a decision."""

import logging
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet

from decisions import faults, grounds
from decisions.batch import LEASE
from decisions.clock import clock
from decisions.logs import without_message
from decisions.loop import Loop
from decisions.models import Run
from decisions.runs import acting, consulting, reading, timetable
from decisions.runs.turn import Errand, Turn, locked
from decisions.turns import DATABASE_TROUBLE
from org.compiled import Compiled
from policy.expressions import ExpressionError

THREADS = 128
BUSY_AGENT = 8
MOST_THINKING = 16  # each holds a connection to Postgres
ERRORS_ALLOWED = 5
STAGES: dict[str, Callable[[Turn], None]] = {
    Run.State.QUEUED: reading.begin,
    Run.State.READING: reading.read_on,
    Run.State.THINKING: consulting.consult,
    Run.State.ACTING: acting.act,
}

# In the order of the index of open runs, so that a kept plan never reads the closed ones.
_an_open_run = Compiled(lambda: Run.objects.filter(closed_at=None).order_by("tenant").values_list("tenant")[:1])
log = logging.getLogger(__name__)


class Runner(Loop[Errand]):
    def __init__(self) -> None:
        super().__init__(THREADS)
        self._is_nudged = False
        self.turns_taken = 0

    def wake(self) -> None:
        self._is_nudged = True
        super().wake()

    def _pick(self) -> None:
        if self._is_nudged:
            self._is_nudged = False
            timetable.attend()
            if not _an_open_run():
                return
            idle = Run.objects.filter(next_action_at=None, id__in=acting.with_news().values("pursuit__run"))
            idle.filter(closed_at=None).update(next_action_at=clock.now())
        for run_id in self._next_of_each_agent():
            if len(self._out) < THREADS:
                due = Run.objects.filter(pk=run_id, next_action_at__lte=clock.now())
                self._turn(run_id, due, _advance, skip_locked=True)

    def _next_of_each_agent(self) -> list[UUID]:
        """So that one agent's backlog is not in front of another's."""
        out = Counter(errand.agent_id for errand in self._out)
        due = Run.objects.filter(next_action_at__lte=clock.now())
        due = due.exclude(agent__in=[agent for agent, count in out.items() if count >= BUSY_AGENT])
        if sum(errand.is_thinking for errand in self._out) >= MOST_THINKING:
            due = due.exclude(state=Run.State.THINKING)
        # The oldest, so that events are acted on in the order in which they came.
        return list(due.order_by("agent", "created_at").distinct("agent").values_list("id", flat=True))

    def _take(self, errands: list[Errand]) -> None:
        for errand in errands:
            self._turn(
                errand.run_id, Run.objects.filter(pk=errand.run_id, lease=errand.lease), partial(_conclude, errand)
            )
        self._may_be_work = True

    def _extend_leases(self, errands: list[Errand]) -> None:
        leased = Run.objects.filter(
            id__in=[each.run_id for each in errands], lease__in=[each.lease for each in errands]
        )
        leased.update(next_action_at=clock.now() + LEASE)

    def _turn(
        self, run_id: UUID, runs: QuerySet[Run], stage: Callable[[Turn], None], *, skip_locked: bool = False
    ) -> None:
        try:
            with locked(runs, skip_locked=skip_locked) as turn:
                if turn is None:
                    return
                try:
                    stage(turn)
                except ExpressionError as error:
                    turn.fail(f"An expression could not be worked out: {error}.")
                faults.reach("run.advanced")
        except DATABASE_TROUBLE:
            raise
        except Exception as error:
            log.error("Run %s was set aside. %s", run_id, without_message(error))
            _set_aside(run_id)
            return
        self.turns_taken += 1
        self._may_be_work = True
        if turn.errand:
            self._send(turn.errand)

    def _make(self, errand: Errand) -> None:
        super()._make(errand)
        if not connection.in_atomic_block:
            connection.close()  # this thread's own, if a model's turn opened one


def _advance(turn: Turn) -> None:
    run = turn.run
    has_waited = run.state != Run.State.ACTING and turn.now - run.created_at > turn.book.budgets.max_hold
    if run.agent.name not in turn.book.routines:
        turn.close(Run.State.FAILED, "Its agent no longer runs inside Sayso.")
    elif run.errors >= ERRORS_ALLOWED:
        turn.fail("Sayso keeps failing on this run. The operator’s log has the cause.")
    elif has_waited:
        turn.fail(f"It waited too long, and was given up. {run.reason}".strip())
    elif run.started_at and grounds.withheld_among(run.tenant_id, turn.memory.fact_lists()):
        turn.fail("A fact that it had read has since been disputed, so it goes no further.")
    elif turn.level() == "HALT":
        turn.wait(turn.now + reading.LOOK_AGAIN, "Its agent is paused.")
    else:
        STAGES[run.state](turn)


def _conclude(errand: Errand, turn: Turn) -> None:
    if isinstance(errand.result, Exception):
        raise errand.result
    errand.then(turn, errand.result)


def _set_aside(run_id: UUID) -> None:
    row = Run.objects.filter(pk=run_id, closed_at=None)
    for errors in row.values_list("errors", flat=True):
        retry_at = clock.now() + timedelta(seconds=min(2 ** min(errors, 10), 300))
        row.update(errors=errors + 1, next_action_at=retry_at, lease=None)
