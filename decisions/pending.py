"""The rows that a batch has yet to write, and the order in which the database's triggers need them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db import models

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
from receipts import bulk

# Postgres gives a row a new `xmin` whenever it is written.
VERSION = "decisions_decision.xmin::text"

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


class Pending:
    def __init__(self) -> None:
        self.changes = bulk.Changes(Decision, CHANGING[Decision])
        self.versions: dict[UUID, str] = {}  # of the decisions that it has updated
        self._inserts: dict[type, list[Any]] = defaultdict(list)
        self._updates: dict[type, dict[Any, Any]] = defaultdict(dict)

    def insert(self, row: models.Model) -> None:
        self._inserts[type(row)].append(row)

    def update(self, row: Decision | Attempt | Response) -> None:
        self._updates[type(row)][row.id] = row

    def write(self) -> None:
        """All but the decisions that have just closed, which wait for their receipts."""
        self._inserts[Snapshot].sort(key=lambda row: row.hash)
        # A new attempt's trigger looks for its pre-check and its used approvals, so those go first.
        if self._inserts[Attempt]:
            self._write_together(*_WRITTEN_TOGETHER)
            self._write_together(Attempt)
        else:
            self._write_together(Attempt, *_WRITTEN_TOGETHER)

    def write_sealed(self, closed: Sequence[Decision]) -> None:
        bulk.together(self.changes.updating(closed))

    def _write_together(self, *tables: type[models.Model]) -> None:
        """Decisions come last, since only the last write can return its rows' versions."""
        self.versions.update(bulk.together(*(write for model in tables for write in self._writes(model))))

    def _writes(self, model: type[models.Model]) -> Iterator[bulk.Write | None]:
        if new := self._inserts.pop(model, []):
            yield bulk.inserting(new, keep_existing=model in _KEPT_ONCE)
        if changed := self._updates.pop(model, {}):
            as_it_stands = {row.pk for row in new}
            rows = [row for key, row in changed.items() if key not in as_it_stands]
            if model is Decision:
                if write := self.changes.updating([row for row in rows if not row.closed or row.receipt_id]):
                    yield write.returning(f"decisions_decision.id, {VERSION}")
            else:
                yield bulk.updating(rows, CHANGING[model])
