"""A decision or a run, with all its rows, snapshots and sealed values."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet

from decisions.erasure.changes import Changes, Obstacle
from decisions.erasure.places import Place, Row
from decisions.erasure.scope import HELD, Scope
from decisions.erasure.whom import Whom, digests_in
from decisions.models import Snapshot
from decisions.stages.observe import content_address
from receipts.models import Disclosure


@dataclass
class Matter:
    kind: str  # decision or run, which is also the attribute of a Place that leads to it
    model: type[Model]
    id: UUID
    parts: list[tuple[Place, Row]] = field(default_factory=list)
    snapshots: dict[str, Any] = field(default_factory=dict)
    disclosures: list[Disclosure] = field(default_factory=list)

    @property
    def row(self) -> Row:
        return self.rows(self.model)[0]

    def rows(self, model: type[Model]) -> list[Row]:
        return [row for place, row in self.parts if place.model is model]

    def names(self, whom: Whom, *, but: str = "") -> bool:
        """`but` is the hash of a snapshot that does not count."""
        values = [
            *(place.values(row) for place, row in self.parts),
            *(value for address, value in self.snapshots.items() if address != but),
            *(each.value for each in self.disclosures),
        ]
        return whom.is_in(values)

    def is_held(self, scope: Scope) -> bool:
        """Every run keeps the list of members, which says nothing of any of them."""
        people = {str(row.get(column)) for _, row in self.parts for column in ("person_id", "asked_by_id")}
        return any(each.member in people or self.names(each, but=self.row.get("roster", "")) for each in scope.held)

    def obstacles(self, scope: Scope, *, is_whole: bool) -> Iterator[Obstacle]:
        remedies = [HELD] if self.is_held(scope) else []
        for place, row in self.parts:
            is_changed = is_whole or place.model is self.model or (scope.whom and scope.whom.is_in(place.values(row)))
            if is_changed and place.unsettled and place.is_unsettled(row):
                remedies.append(place.unsettled.remedy)
        return (Obstacle(remedy, self.kind, str(self.id)) for remedy in remedies[:1])

    def erase(self, changes: Changes) -> None:
        for place, row in self.parts:
            changes.erase(place, row)
        for value in self.disclosures:
            changes.drop(value)
        changes.update(self.model, self.row, {"erased_at": changes.now})
        changes.facts[f"{self.kind}s"].append(str(self.id))

    def strike(self, changes: Changes, whom: Whom, theirs: Collection[Any] = ()) -> None:
        """`theirs` has the rows and sealed values that are wholly about them, though the matter is not."""
        swaps = self._swaps(changes, whom)
        for place, row in self.parts:
            if any(row is each for each in theirs):
                changes.erase(place, row)
            else:
                changes.update(place.model, row, place.struck(row, whom, swaps))
        for value in self.disclosures:
            if any(value is each for each in theirs) or is_only_about(value, whom):
                changes.drop(value)
            else:
                changes.restate(value, whom, swaps)
        changes.update(self.model, self.row, {"struck_at": changes.now})

    def _swaps(self, changes: Changes, whom: Whom) -> dict[str, str]:
        """A hash of something that named them would confirm a guess at who they were."""
        named = ((place, row) for place, row in self.parts if whom.is_in(place.values(row)))
        digests = digests_in([row[column] for place, row in named for column in place.digests])
        swaps = {each: token_hex(32) for each in digests - self.snapshots.keys()}
        for address, value in self.snapshots.items():
            if whom.is_in(value):
                left, tenant_id = whom.strike(value, entries=True), changes.job.tenant_id
                swaps[address] = content_address(tenant_id, left)
                changes.snapshots.append(Snapshot(hash=swaps[address], tenant_id=tenant_id, value=left))
        return swaps


def is_only_about(value: Disclosure, whom: Whom) -> bool:
    people = [label for label in value.about if label.startswith("person:")]
    return bool(people) and all(map(whom.is_identified_in, people))


def load(scope: Scope, kind: str, model: type[Model], ids: Collection[UUID]) -> list[Matter]:
    keys = scope.locked(model._default_manager.filter(pk__in=ids)).values_list("pk", flat=True)
    matters = {str(key): Matter(kind, model, key) for key in keys}
    for place, link, rows in _parts(scope, kind, matters):
        for row in place.read(rows, link):
            matters[str(row[link])].parts.append((place, row))
    referred = _snapshots_of(scope, kind, matters)
    for address, value in Snapshot.objects.filter(hash__in=referred).values_list("hash", "value"):
        for key in referred[address]:
            matters[key].snapshots[address] = value
    for value in _sealed_with(kind, matters):
        matters[_owner(kind, value.about)].disclosures.append(value)
    return list(matters.values())


def that_may_name(scope: Scope, whom: Whom, kind: str, ids: Collection[UUID]) -> set[UUID]:
    keys, found = list(map(str, ids)), set()
    for place, link, rows in _parts(scope, kind, keys):
        found |= set(map(str, rows.filter(place.may_name(whom)).values_list(link, flat=True)))
    referred = _snapshots_of(scope, kind, keys)
    for address in Snapshot.objects.filter(hash__in=referred, value__iregex=whom.sieve).values_list("hash", flat=True):
        found |= referred[address]
    labels = _sealed_with(kind, keys).filter(value__iregex=whom.sieve).values_list("about", flat=True)
    return set(map(UUID, found | {_owner(kind, about) for about in labels}))


def _parts(scope: Scope, kind: str, keys: Collection[str]) -> Iterator[tuple[Place, str, QuerySet[Any]]]:
    for place in scope.catalogue.places if keys else ():
        if link := getattr(place, kind):
            own = {place.tenant: scope.tenant.id} if place.noun else {}
            yield place, link, place.select(**{f"{link}__in": list(keys)}, **own)


def _snapshots_of(scope: Scope, kind: str, keys: Collection[str]) -> dict[str, set[str]]:
    referred = defaultdict(set)
    for place, link, rows in _parts(scope, kind, keys):
        for key, value in rows.values_list(link, place.snapshots) if place.snapshots else ():
            for address in digests_in(value):
                referred[address].add(str(key))
    return referred


def _sealed_with(kind: str, keys: Collection[str]) -> QuerySet[Disclosure]:
    return Disclosure.objects.filter(about__overlap=[f"{kind}:{key}" for key in keys])


def _owner(kind: str, labels: list[str]) -> str:
    return next(label.removeprefix(f"{kind}:") for label in labels if label.startswith(f"{kind}:"))
