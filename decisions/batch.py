"""A unit of work over some locked decisions. It costs a fixed number of statements, however many they are."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db import models

from decisions import attention, faults, holds, learning, news, pacing
from decisions.breakers import Breakers
from decisions.calls import Call, Memory
from decisions.clock import clock
from decisions.connections import Watched
from decisions.meters import Meters
from decisions.models import (
    Attempt,
    Decision,
    Escalation,
    Event,
    Precheck,
    Response,
    Snapshot,
)
from decisions.pending import Pending
from decisions.related import Related, attempts_of, prechecks_of, responses_to
from decisions.snapshots import Snapshots, Sources
from decisions.stages import record, sample
from decisions.states import AT_GATE, NEXT, STOPPED, STRIDES, IllegalTransition, State
from org.models import Person
from policy import store
from policy.actions import Action
from policy.rulebook import Rulebook
from policy.time_budget import Pace
from receipts.chain import Entry

LEASE = timedelta(seconds=25)

Results = Sequence[tuple[Decision, Any]]


class Batch:
    def __init__(
        self, decisions: Iterable[Decision], in_force: dict[UUID, store.InForce], memories: Mapping[UUID, Memory] = {}
    ) -> None:
        self.now = clock.now()
        self.decisions = {decision.id: decision for decision in decisions}
        self.in_force = in_force
        self.meters = Meters(self.now)
        # With no cycle, a batch and all that it holds are freed at once, and not in a pause to collect garbage.
        weakly = weakref.proxy(self)
        self.breakers = Breakers(weakly)
        self.lessons: list[tuple[Decision, learning.Lesson]] = []
        self.attempts = Related(weakly, attempts_of)
        self.prechecks = Related(weakly, prechecks_of)
        self.responses = Related(weakly, responses_to)
        self.opened: set[UUID] = set()  # in this batch, so that nothing of theirs is stored but what it adds
        self.calls: list[Call] = []
        self.under_way: dict[UUID, Call] = {}  # reads that followed the writes whose results it takes
        self._awaited: list[Call] = []
        self.addenda: list[Entry] = []
        self.released: list[Decision] = []
        self.leaves_work = False  # something is due at once
        self._pending = Pending()
        self._snapshots: dict[str, Any] = {}
        self._watched: dict[UUID, list[Watched]] = defaultdict(list)
        self._moved: dict[UUID, str] = {}  # from the state that is stored
        self._news: set[UUID] = set()
        self._unstuck: set[UUID] = set()
        self._closed: list[Decision] = []
        for key, decision in self.decisions.items():
            if memory := memories.get(key):
                self._pending.changes.stored[key] = memory.stored
                self._snapshots |= memory.snapshots
                self.attempts.recall(decision, memory.attempts)
            else:
                self._pending.changes.watch(decision)

    @cached_property
    def paces(self) -> dict[tuple[UUID, str], Pace]:
        return pacing.paces(list(self.in_force), self.now)

    def book(self, decision: Decision) -> Rulebook:
        return self.in_force[decision.tenant_id].book

    def switch(self, decision: Decision, action: Action) -> str:
        return self.in_force[decision.tenant_id].controls.level(decision.agent.name, action.definition.connection)

    def connector(self, decision: Decision, action: Action | None = None) -> Watched:
        """For the decision's next call, whose failures then count toward the connection's breaker."""
        watched = Watched.for_action(self.book(decision), action or self.action(decision))
        self._watched[decision.id] += watched.with_others
        return watched

    def action(self, decision: Decision) -> Action:
        """The version that its latest pre-check saw."""
        assert decision.action_version_id
        return store.action(self.book(decision), decision.action, decision.action_version_id)

    def records(self, decision: Decision) -> dict[str, Any]:
        """What was read for the pre-check that it shows, even if that was in this very batch."""
        sources = self.shown_precheck(decision).sources
        return self.snapshots([sources]).records(sources)

    def snapshots(self, source_sets: Iterable[Sources]) -> Snapshots:
        return Snapshots(source_sets, at_hand=self._snapshots)

    def shown_precheck(self, decision: Decision) -> Precheck:
        return next(row for row in self.prechecks.of(decision) if row.id == decision.precheck_id)

    def insert(self, row: models.Model) -> None:
        self._pending.insert(row)
        if isinstance(row, Snapshot):
            self._snapshots[row.hash] = row.value
        elif isinstance(row, Event) and row.kind != "packet.opened" and (row.source or row.kind != "decision.proposed"):
            self._news.add(row.decision_id)

    def save(self, row: Decision | Attempt | Response) -> None:
        self._pending.update(row)

    def open(self, decision: Decision, *, by: Person | None = None, note: str = "") -> None:
        decision.created_at = decision.moved_at = decision.next_action_at = self.now
        self.decisions[decision.id] = decision
        self.insert(decision)
        self.opened.add(decision.id)
        self._moved[decision.id] = ""
        self.note(decision, "decision.proposed", note, by=by)

    def note(self, decision: Decision, kind: str, text: str = "", *, by: Person | None = None) -> None:
        self.insert(Event(decision_id=decision.id, at=self.now, kind=kind, person=by, note=_storable(text)))

    def move(
        self,
        decision: Decision,
        to: State,
        *reasons: str,
        by: Person | None = None,
        due: datetime | None = None,
        deadline: datetime | None = None,
    ) -> None:
        """Takes one step of the state table. An open decision is next looked at when `due`, or at once."""
        source = decision.state
        if to not in NEXT.get(source, ()):
            raise IllegalTransition(f"{source} cannot become {to}")
        if decision.id in self._moved and (self._moved[decision.id], to) not in STRIDES:
            self._write()  # the trigger checks one step at a time
        self._moved.setdefault(decision.id, source)
        if source == State.PROPOSED and to != State.EXECUTING:
            self.released.append(decision)  # it may have held its target for its first read
        if decision.flagged or decision.errors:
            self._unstuck.add(decision.id)
            decision.flagged = False
        decision.state, decision.moved_at, decision.deadline = to, self.now, deadline
        decision.polls = decision.errors = 0
        decision.reasons = list(reasons) or decision.reasons
        note = _storable(" ".join(reasons))
        self.insert(
            Event(
                decision_id=decision.id,
                at=self.now,
                kind=f"decision.{to}",
                source=source,
                person=by,
                note=note,
            )
        )
        self.wait(decision, due if decision.closed or to == State.FAILED_SAFE else due or self.now)
        if decision.closed:
            decision.closed_at = self.now
            self._closed.append(decision)
            if decision.is_undo and not decision.succeeded:
                self.escalate(decision, Escalation.Kind.REPAIR, f"An undo did not go through. {note}")
            elif decision.is_loose_end and not (decision.succeeded or decision.state in STOPPED):
                self.escalate(decision, Escalation.Kind.REPAIR, f"Someone may not have been told. {note}")

    def wait(self, decision: Decision, until: datetime | None) -> None:
        """Also ends the lease, so the result of a read that is still out will be dropped."""
        decision.next_action_at, decision.lease = until, None
        if decision.state in AT_GATE:
            decision.queue_up()
        self.save(decision)

    def call(
        self,
        decision: Decision,
        run: Callable[[], Any],
        then: Callable[["Batch", Results], None],
        *,
        write_lease: timedelta | None = None,
    ) -> Call:
        self.wait(decision, self.now + (write_lease or LEASE))
        decision.lease = uuid4()
        connectors = self._watched.pop(decision.id)
        self.calls.append(Call(decision, decision.lease, run, then, connectors, is_write=write_lease is not None))
        return self.calls[-1]

    def following(self, decision: Decision, run: Callable[[], Any], then: Callable[["Batch", Results], None]) -> Call:
        """A read whose result counts only once a later batch has chosen to `await_following`."""
        return Call(decision, uuid4(), run, then, self._watched.pop(decision.id), is_write=False)

    def await_following(self, decision: Decision) -> bool:
        """Gives the lease to the read that followed its write, if one did."""
        if call := self.under_way.get(decision.id):
            self.wait(decision, self.now + LEASE)
            decision.lease = call.lease
            self._awaited.append(call)
        return call is not None

    def escalate(self, decision: Decision, kind: Escalation.Kind, summary: str) -> None:
        decision.flagged = True
        self.alert_about(decision, kind, summary)

    def alert_about(self, decision: Decision, kind: Escalation.Kind, summary: str) -> None:
        """As `escalate`, but it stays on /attention until a person settles it, however the decision moves."""
        addressee = attention.addressee(self.book(decision), decision, kind)
        decision.assignee = addressee if "@" in addressee else decision.assignee
        self.save(decision)
        self.alert(decision.tenant_id, kind, "", summary, decision_id=decision.id, addressee=addressee)

    def alert(self, tenant_id: UUID, kind: str, key: str, summary: str, **about: Any) -> None:
        """Puts an item on /attention, unless one of that kind and key is already open."""
        self.insert(
            Escalation(tenant_id=tenant_id, kind=kind, key=key, summary=_storable(summary), opened_at=self.now, **about)
        )

    def finish(self) -> None:
        self._write()
        moot = [
            each.holding_reply for each in self.decisions.values() if each.holding_reply and each.state not in AT_GATE
        ]
        if self._closed or self.released or moot:
            self.leaves_work |= holds.release(self._closed, self.released, moot, self.now)
        self.meters.write()
        sample.draw(self, self._closed)
        with record.sealing(self, self._closed) if self._closed or self.addenda else nullcontext():
            learning.record(self, [*learning.from_closing(self._closed), *self.lessons])
            self._write()
        self._pending.write_sealed(self._closed)
        self.leaves_work |= any(
            decision.next_action_at and decision.next_action_at <= self.now for decision in self.decisions.values()
        )
        self._remember()
        news.after_commit(self._news)
        faults.reach("batch.flushed")

    def _remember(self) -> None:
        # A late result changes the attempts of an uncertain decision, and may leave its row as it was.
        for call in (*self.calls, *self._awaited):
            if (key := call.decision.id) not in self._pending.versions or call.decision.uncertain:
                continue
            if call.decision is not self.decisions[key] or call.lease != call.decision.lease:
                continue
            attempts = self.attempts.if_fetched(call.decision)
            hashes = {source["hash"] for attempt in attempts or () for source in attempt.before.values()}
            snapshots = {each: self._snapshots[each] for each in hashes if each in self._snapshots}
            call.memory = Memory(self._pending.versions[key], self._pending.changes.stored[key], attempts, snapshots)

    def _write(self) -> None:
        if self._unstuck:
            # Suspected instructions want looking into, whatever becomes of the decision.
            moot = Escalation.objects.filter(decision__in=self._unstuck).exclude(kind=Escalation.Kind.SECURITY)
            moot.filter(settled_at=None).update(settled_at=self.now)
        self._pending.write()
        self._moved.clear()
        self._unstuck.clear()


def _storable(text: str) -> str:
    """An expression can make a NUL, which Postgres refuses."""
    return text.replace("\0", "\ufffd")
