"""The ways to begin a batch. Each locks its decisions, and commits when its block ends."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias
from uuid import UUID

from django.db import models, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from decisions import wakeups
from decisions.batch import Batch
from decisions.calls import Call
from decisions.models import (
    Decision,
)
from decisions.pending import VERSION
from decisions.refusals import Erased
from org.compiled import Compiled, among
from policy import store

_locked_by_id = Compiled(lambda: _for_update(Decision.objects.filter(among("id", "ids")).order_by("id")))
_locked_versions = Compiled(
    lambda: (
        Decision.objects.filter(among("id", "ids"))
        .order_by("id")
        .select_for_update(no_key=True)
        .values_list("id", RawSQL(VERSION, [], output_field=models.TextField()))
    )
)

# A function is called inside the transaction.
Chosen: TypeAlias = "QuerySet[Decision] | list[UUID] | Callable[[], list[UUID]]"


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
