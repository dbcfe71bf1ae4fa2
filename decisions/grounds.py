"""Which facts about people an agent has been given, and which of them a decision rests on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q

from decisions.batch import Batch
from decisions.models import DataAccess, Decision, FactReader, FactUse
from org.models import Fact
from policy.describe import Description
from policy.facts import Ask, World
from receipts import bulk

# An agent need not cite a fact to be swayed by it.
KEPT_IN_MIND = timedelta(days=1)
LIST_PATH_ENDS = "/facts"


def listed_in(records: Iterable[Any]) -> set[UUID]:
    """The ids in those of the records that are lists of facts."""
    return {fact for record in records for fact in _ids(_items(record), "id")}


def withheld_among(tenant_id: UUID, records: Iterable[Any]) -> set[UUID]:
    ids = listed_in(records)
    return set(Fact.objects.filter(tenant=tenant_id, id__in=ids, withheld=True).values_list("id", flat=True))


def without_withheld(tenant_id: UUID, records: Mapping[str, Any]) -> dict[str, Any]:
    """For records that were read before a dispute, and are handed over after it."""
    withheld = withheld_among(tenant_id, records.values())
    return {
        name: record | {"facts": [each for each in _items(record) if withheld.isdisjoint(_ids([each], "id"))]}
        if not withheld.isdisjoint(listed_in([record]))
        else record
        for name, record in records.items()
    }


def log_access(batch: Batch, access: DataAccess, records: Iterable[Any]) -> None:
    """Logs the look for its subject, and for anyone else whose facts are in the records."""
    facts = Fact.objects.filter(tenant=access.tenant_id, id__in=listed_in(records))
    subjects = dict(facts.values_list("id", "person__email"))
    readers = [FactReader(fact_id=each, agent_id=access.agent_id, at=batch.now) for each in sorted(subjects)]
    FactReader.objects.bulk_create(
        readers, update_conflicts=True, update_fields=["at"], unique_fields=["fact", "agent"]
    )
    alike = {name: getattr(access, name) for name in ("tenant_id", "agent_id", "action", "target", "purpose", "at")}
    batch.insert(access)
    for email in sorted(set(subjects.values()) - {access.subject}):
        batch.insert(DataAccess(**alike, subject=email, receipt_id=access.receipt_id))


class Grounds:
    """Keeps what each of a batch's decisions rests on. One that has nothing to do with staff costs no query."""

    def __init__(self, batch: Batch, described: Sequence[tuple[Decision, Ask, World, Description]]) -> None:
        self._facts: dict[UUID, dict[UUID, bool]] = defaultdict(dict)  # by decision: whether each is withheld
        named: dict[Decision, set[UUID]] = {}
        staff: dict[Decision, set[str]] = {}
        for decision, ask, world, found in described:
            if decision.parent_id or found.action.is_read:
                continue
            members = batch.book(decision).directory.people
            whom = {each for each in (found.subject, *found.recipients) if each and each in members}
            ids = _ids(ask.evidence, "fact") | listed_in(world.records.values())
            if whom or ids or any(map(_is_a_list, world.records.values())):
                named[decision], staff[decision] = ids, whom
        if not named:
            return
        self._add_named(named)
        self._add_remembered({each: whom for each, whom in staff.items() if whom and not each.digest})
        uses = [FactUse(fact_id=fact, decision_id=each) for each, facts in self._facts.items() for fact in facts]
        bulk.insert(uses, keep_existing=True)
        earlier = FactUse.objects.filter(decision__in=[each for each in named if each.digest], fact__withheld=True)
        for decision_id, fact_id in earlier.values_list("decision", "fact"):
            self._facts[decision_id][fact_id] = True

    def disputed(self, decision: Decision) -> list[str]:
        return sorted(str(fact) for fact, withheld in self._facts[decision.id].items() if withheld)

    def _add_named(self, named: Mapping[Decision, set[UUID]]) -> None:
        found = Fact.objects.filter(id__in=set().union(*named.values()))
        for fact_id, tenant_id, withheld in found.values_list("id", "tenant", "withheld"):
            for decision, ids in named.items():
                if fact_id in ids and tenant_id == decision.tenant_id:
                    self._facts[decision.id][fact_id] = withheld

    def _add_remembered(self, staff: Mapping[Decision, set[str]]) -> None:
        if not staff:
            return
        theirs = Q(agent__in={each.agent_id for each in staff}, fact__person__email__in=set().union(*staff.values()))
        since = min(each.created_at for each in staff) - KEPT_IN_MIND
        read = FactReader.objects.filter(theirs, fact__person__tenant__in={each.tenant_id for each in staff})
        columns = ("fact", "fact__withheld", "fact__person__email", "agent", "at")
        for fact_id, withheld, email, agent_id, at in read.filter(at__gte=since).values_list(*columns):
            for decision, whom in staff.items():
                if agent_id == decision.agent_id and email in whom and at >= decision.created_at - KEPT_IN_MIND:
                    self._facts[decision.id][fact_id] = withheld


def _is_a_list(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("facts"), list)


def _items(record: Any) -> list[Any]:
    return record["facts"] if _is_a_list(record) else []


def _ids(items: Iterable[Any], field: str) -> set[UUID]:
    ids = set()
    for item in items:
        if isinstance(item, dict) and isinstance(text := item.get(field), str):
            with suppress(ValueError):
                ids.add(UUID(text))
    return ids
