"""A unit of work over some locked decisions. It costs a fixed number of statements, however many they are."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar
from uuid import UUID, uuid4

from django.db import models, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from decisions import attention, faults, holds, learning, news, pacing, wakeups
from decisions.breakers import Breakers
from decisions.clock import clock
from decisions.connections import Line, Watched
from decisions.meters import Meters
from decisions.models import (
    Attempt,
    DataAccess,
    Decision,
    Escalation,
    Event,
    Intervention,
    Precheck,
    ProposalKey,
    Question,
    Response,
    Snapshot,
    SpotCheck,
)
from decisions.refusals import Erased
from decisions.snapshots import Snapshots, Sources
from decisions.stages import record, sample
from decisions.states import AT_GATE, NEXT, STOPPED, STRIDES, IllegalTransition, State
from org.compiled import Compiled, among
from org.models import Person
from policy import store
from policy.actions import Action
from policy.rulebook import Rulebook
from policy.time_budget import Pace
from receipts import bulk
from receipts.chain import Entry

LEASE = timedelta(seconds=25)

_FIXED = {"id", "tenant", "agent", "created_at", "action", "params", "intent", "case", "after", "proposal"}
_FIXED |= {"repeat_hash", "fingerprint", "parent", "part", "editors", "erased_at", "struck_at"}
CHANGING: dict[type[models.Model], list[str]] = {
    Response: ["on_behalf_of", "expires_at", "used_at", "voided_at"],
    Attempt: ["carried_key", "outcome", "reported", "retryable", "retry_at", "ended_at", "status", "detail", "reply"],
    Decision: [field.name for field in Decision._meta.concrete_fields if field.name not in _FIXED],
}

_KEPT_ONCE = (Snapshot, Escalation)
_WRITTEN_TOGETHER: tuple[type[models.Model], ...] = (Snapshot, ProposalKey, Precheck, Response, Event)
_WRITTEN_TOGETHER += (Escalation, DataAccess, Intervention, Question, SpotCheck, Decision)

_OF_THE_BATCH = among("decision", "decisions")
_attempts = Compiled(lambda: Attempt.objects.filter(_OF_THE_BATCH).order_by("number"))
_prechecks = Compiled(lambda: Precheck.objects.filter(_OF_THE_BATCH).order_by("at", "id"))
responses_to = Compiled(
    lambda: Response.objects.filter(_OF_THE_BATCH).select_related("person", "on_behalf_of").order_by("at", "id")
)
_locked_by_id = Compiled(lambda: _for_update(Decision.objects.filter(among("id", "ids")).order_by("id")))
# Postgres gives a row a new `xmin` whenever it is written.
_VERSION = "decisions_decision.xmin::text"
_locked_versions = Compiled(
    lambda: (
        Decision.objects.filter(among("id", "ids"))
        .order_by("id")
        .select_for_update(no_key=True)
        .values_list("id", RawSQL(_VERSION, [], output_field=models.TextField()))
    )
)

Row = TypeVar("Row", Attempt, Precheck, Response)
# A function is called inside the transaction.
Chosen: TypeAlias = "QuerySet[Decision] | list[UUID] | Callable[[], list[UUID]]"
Results = Sequence[tuple[Decision, Any]]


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
    then: Callable[["Batch", Results], None]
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


class Related(Generic[Row]):
    """One table's rows for all of a batch's decisions, fetched together when the first is asked for."""

    def __init__(self, batch: "Batch", rows: Compiled[Row]) -> None:
        self._batch = batch
        self._query: Compiled[Row] = rows
        self._rows: dict[UUID, list[Row]] = {}
        self._added: list[Row] = []  # to decisions whose rows nobody has asked for

    def of(self, decision: Decision) -> list[Row]:
        if decision.id not in self._rows:
            fetched: dict[UUID, dict[UUID, Row]] = {key: {} for key in self._batch.decisions.keys() - self._rows.keys()}
            stored: list[Row] = self._query(decisions=fetched) if fetched.keys() - self._batch.opened else []
            for row in stored + self._added:
                fetched[row.decision_id][row.id] = row
            self._rows |= {key: list(rows.values()) for key, rows in fetched.items()}
            self._added.clear()
        return self._rows[decision.id]

    def if_fetched(self, decision: Decision) -> list[Row] | None:
        return self._rows.get(decision.id)

    def recall(self, decision: Decision, rows: list[Row] | None) -> None:
        if rows is not None:
            self._rows[decision.id] = rows

    def add(self, decision: Decision, row: Row) -> None:
        self._rows.get(decision.id, self._added).append(row)
        self._batch.insert(row)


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
        self.attempts = Related(weakly, _attempts)
        self.prechecks = Related(weakly, _prechecks)
        self.responses = Related(weakly, responses_to)
        self.opened: set[UUID] = set()  # in this batch, so that nothing of theirs is stored but what it adds
        self.calls: list[Call] = []
        self.under_way: dict[UUID, Call] = {}  # reads that followed the writes whose results it takes
        self._awaited: list[Call] = []
        self.addenda: list[Entry] = []
        self.released: list[Decision] = []
        self.leaves_work = False  # something is due at once
        self._inserts: dict[type, list[Any]] = defaultdict(list)
        self._updates: dict[type, dict[Any, Any]] = defaultdict(dict)
        self._changes = bulk.Changes(Decision, CHANGING[Decision])
        self._snapshots: dict[str, Any] = {}
        self._versions: dict[UUID, str] = {}  # of the rows that it has updated
        self._watched: dict[UUID, list[Watched]] = defaultdict(list)
        self._moved: dict[UUID, str] = {}  # from the state that is stored
        self._news: set[UUID] = set()
        self._unstuck: set[UUID] = set()
        self._closed: list[Decision] = []
        for key, decision in self.decisions.items():
            if memory := memories.get(key):
                self._changes.stored[key] = memory.stored
                self._snapshots |= memory.snapshots
                self.attempts.recall(decision, memory.attempts)
            else:
                self._changes.watch(decision)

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
        self._inserts[type(row)].append(row)
        if isinstance(row, Snapshot):
            self._snapshots[row.hash] = row.value
        elif isinstance(row, Event) and row.kind != "packet.opened" and (row.source or row.kind != "decision.proposed"):
            self._news.add(row.decision_id)

    def save(self, row: Decision | Attempt | Response) -> None:
        self._updates[type(row)][row.id] = row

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
        self.alert_about(decision, summary, kind)

    def alert_about(self, decision: Decision, summary: str, kind: Escalation.Kind = Escalation.Kind.REPAIR) -> None:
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
        bulk.together(self._changes.updating(self._closed))
        self.leaves_work |= any(
            decision.next_action_at and decision.next_action_at <= self.now for decision in self.decisions.values()
        )
        self._remember()
        news.after_commit(self._news)
        faults.reach("batch.flushed")

    def _remember(self) -> None:
        # A late result changes the attempts of an uncertain decision, and may leave its row as it was.
        for call in (*self.calls, *self._awaited):
            if (key := call.decision.id) not in self._versions or call.decision.uncertain:
                continue
            if call.decision is not self.decisions[key] or call.lease != call.decision.lease:
                continue
            attempts = self.attempts.if_fetched(call.decision)
            hashes = {source["hash"] for attempt in attempts or () for source in attempt.before.values()}
            snapshots = {each: self._snapshots[each] for each in hashes if each in self._snapshots}
            call.memory = Memory(self._versions[key], self._changes.stored[key], attempts, snapshots)

    def _write(self) -> None:
        if self._unstuck:
            # Suspected instructions want looking into, whatever becomes of the decision.
            moot = Escalation.objects.filter(decision__in=self._unstuck).exclude(kind=Escalation.Kind.SECURITY)
            moot.filter(settled_at=None).update(settled_at=self.now)
        self._inserts[Snapshot].sort(key=lambda row: row.hash)
        # A new attempt's trigger looks for its pre-check and its used approvals, so those go first.
        if self._inserts[Attempt]:
            self._write_together(*_WRITTEN_TOGETHER)
            self._write_together(Attempt)
        else:
            self._write_together(Attempt, *_WRITTEN_TOGETHER)
        self._moved.clear()
        self._unstuck.clear()

    def _write_together(self, *tables: type[models.Model]) -> None:
        """Decisions come last, since only the last write can return its rows' versions."""
        self._versions.update(bulk.together(*(write for model in tables for write in self._writes(model))))

    def _writes(self, model: type[models.Model]) -> Iterator[bulk.Write | None]:
        if new := self._inserts.pop(model, []):
            yield bulk.inserting(new, keep_existing=model in _KEPT_ONCE)
        if changed := self._updates.pop(model, {}):
            as_it_stands = {row.pk for row in new}
            rows = [row for key, row in changed.items() if key not in as_it_stands]
            if model is Decision:
                # One that has just closed is written last, together with its receipt.
                if write := self._changes.updating([row for row in rows if not row.closed or row.receipt_id]):
                    yield write.returning(f"decisions_decision.id, {_VERSION}")
            else:
                yield bulk.updating(rows, CHANGING[model])


def _storable(text: str) -> str:
    """An expression can make a NUL, which Postgres refuses."""
    return text.replace("\0", "\ufffd")


def _for_update(decisions: QuerySet[Decision], *, skip_locked: bool = False) -> QuerySet[Decision]:
    return decisions.select_related("agent").select_for_update(skip_locked=skip_locked, of=["self"], no_key=True)


def lock(decisions: Chosen, *, skip_locked: bool = False) -> list[Decision]:
    if callable(decisions):
        decisions = decisions()
    if isinstance(decisions, list):
        return _locked_by_id(ids=decisions) if decisions else []
    return list(_for_update(decisions, skip_locked=skip_locked))


@contextmanager
def locked(decisions: Chosen, *, skip_locked: bool = False, until_steady: bool = False) -> Iterator[Batch]:
    """One transaction. Locks are taken in one order: decisions, rulebooks, targets, chains."""
    with transaction.atomic():
        rows = lock(decisions, skip_locked=skip_locked)
        # A row that was added while this waited for a lock is seen only by a new statement.
        while until_steady and (again := lock(decisions)) != rows:
            rows = again
        batch = Batch(rows, store.hold_current(row.tenant_id for row in rows) if rows else {})
        yield batch
        batch.finish()


def lock_versions(ids: list[UUID]) -> dict[UUID, str]:
    return dict(_locked_versions(ids=ids))


@contextmanager
def resumed(calls: Sequence[Call]) -> Iterator[Batch]:
    """As `locked`, but what nobody has written since its call left is not loaded again."""
    with transaction.atomic():
        ids = sorted({call.decision.id for call in calls}, key=lambda each: each.int)
        versions, memories, found = lock_versions(ids), {}, {}
        for call in calls:
            # Used once, since a transaction that fails leaves its changes in these objects.
            key, memory, call.memory = call.decision.id, call.memory, None
            if memory and memory.version == versions.get(key):
                memories[key], found[key] = memory, call.decision
        if others := [key for key in ids if key not in found]:
            found |= {row.id: row for row in lock(others)}
        rows = [found[key] for key in ids]
        yield (batch := Batch(rows, store.hold_current(row.tenant_id for row in rows), memories))
        batch.finish()


@contextmanager
def on_request(decision_id: UUID, case: QuerySet[Decision] | None = None) -> Iterator[tuple[Batch, Decision]]:
    """A batch of one, or of its whole `case`, for a page or an API call whose access is already checked."""
    with on_requests([decision_id], case) as batch:
        yield batch, batch.decisions[decision_id]


@contextmanager
def on_requests(ids: list[UUID], case: QuerySet[Decision] | None = None) -> Iterator[Batch]:
    with locked(ids if case is None else case, until_steady=case is not None) as batch:
        if erased := next((each for each in ids if batch.decisions[each].erased_at), None):
            raise Erased(erased)
        yield batch
    if batch.leaves_work:
        wakeups.after_commit()


@contextmanager
def only_to_note(ids: list[UUID]) -> Iterator[Batch]:
    """As `on_requests`, for work that consults no rulebook, and so need not hold one."""
    with transaction.atomic():
        yield (batch := Batch(lock(ids), {}))
        batch.finish()
    if batch.leaves_work:
        wakeups.after_commit()


@contextmanager
def for_tenant(tenant_id: UUID) -> Iterator[Batch]:
    """A batch with no decision in it, for a tenant's meters, alerts and receipts."""
    with transaction.atomic():
        yield (batch := Batch([], store.hold_current([tenant_id])))
        batch.finish()
