"""What one step of an erasure would change. A preview only counts it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Model

from decisions.erasure.places import Place, Row
from decisions.erasure.whom import Whom
from decisions.models import Erasure, Event, Snapshot
from receipts import bulk, erasure, triggers
from receipts.chain import Entry, Personal
from receipts.models import Disclosure

RESTATEMENT = "restatement"
ERASED, STRUCK_OUT = "erased", "struck"


class Obstacle(NamedTuple):
    remedy: str
    kind: str = ""  # decision or run, if it is one
    id: str = ""


class Changes:
    def __init__(self, job: Erasure, now: datetime) -> None:
        self.job, self.now = job, now
        self.counts: Counter[tuple[str, str]] = Counter()  # by noun, and ERASED or STRUCK_OUT
        self.obstacles: list[Obstacle] = []
        self.facts: dict[str, list[str]] = defaultdict(list)  # for its receipt
        self.snapshots: list[Snapshot] = []
        self.events: list[Event] = []
        self._updates: dict[type[Model], dict[Any, Row]] = defaultdict(dict)
        self._deletions: dict[type[Model], set[Any]] = defaultdict(set)
        self._disclosures: set[int] = set()
        self._restatements: list[Entry] = []

    def update(self, model: type[Model], row: Row, values: Row) -> bool:
        if changed := {column: value for column, value in values.items() if value != row[column]}:
            self._updates[model].setdefault(row["pk"], {}).update(changed)
        return bool(changed)

    def delete(self, model: type[Model], *keys: Any) -> None:
        self._deletions[model].update(keys)

    def erase(self, place: Place, row: Row, whom: Whom | None = None) -> bool:
        """With `whom`, the columns that stay are struck as well."""
        if place.is_deleted(row):
            self.delete(place.model, row["pk"])
            return True
        return self.update(place.model, row, (place.struck(row, whom, {}) if whom else {}) | place.blanked(row))

    def drop(self, value: Disclosure) -> None:
        self._disclosures.add(value.id)

    def restate(self, value: Disclosure, whom: Whom, swaps: Mapping[str, str]) -> bool:
        """A sealed value can't be changed. So it is erased, and what is left of it is sealed anew."""
        about = whom.strike(value.about)
        if about == value.about and whom.strike(value.value, swaps) == value.value:
            return False
        self.drop(value)
        left = Personal(whom.strike(value.value, swaps, entries=True), tuple(about))
        body = {"receipt": str(value.receipt_id), "replaces": value.hash, "value": left}
        self._restatements.append(Entry(self.job.tenant_id, RESTATEMENT, body, ref=value.receipt.ref))
        return True

    def write(self, *, is_last: bool = False) -> None:
        """History is written after the seal that allows it. Nothing else locks its rows, so that is in order."""
        models = list(dict.fromkeys([*self._updates, *self._deletions]))
        if not (models or self._disclosures or is_last):
            return
        bulk.insert(self.snapshots, keep_existing=True)
        bulk.insert(self.events)
        for model in models:
            if not triggers.is_history(model):
                self._write(model)
        job = self.job
        facts: dict[str, Any] = {"erasure_id": str(job.id), "retention_days": job.days, **self.facts}
        facts |= {"person": job.by_id and str(job.by_id)} | ({"counts": job.counts} if is_last else {})
        values = Disclosure.objects.filter(id__in=self._disclosures)
        with erasure.sealed(job.tenant_id, values, facts, self._restatements, now=self.now):
            for model in filter(triggers.is_history, models):
                self._write(model)

    def _write(self, model: type[Model]) -> None:
        alike: dict[str, tuple[Row, list[Any]]] = {}
        for key, values in self._updates[model].items():
            alike.setdefault(repr(values), (values, []))[1].append(key)
        for values, keys in alike.values():
            model._default_manager.filter(pk__in=keys).update(**values)
        model._default_manager.filter(pk__in=self._deletions[model]).delete()
