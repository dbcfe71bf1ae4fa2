"""The attempts, pre-checks and responses of a batch's decisions."""

from typing import TYPE_CHECKING, Generic, TypeVar
from uuid import UUID

from decisions.models import (
    Attempt,
    Decision,
    Precheck,
    Response,
)
from org.compiled import Compiled, among

if TYPE_CHECKING:
    from decisions.batch import Batch

_OF_THE_BATCH = among("decision", "decisions")
attempts_of = Compiled(lambda: Attempt.objects.filter(_OF_THE_BATCH).order_by("number"))
prechecks_of = Compiled(lambda: Precheck.objects.filter(_OF_THE_BATCH).order_by("at", "id"))
responses_to = Compiled(
    lambda: Response.objects.filter(_OF_THE_BATCH).select_related("person", "on_behalf_of").order_by("at", "id")
)

Row = TypeVar("Row", Attempt, Precheck, Response)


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
