"""Observe: reads the world. These functions run outside any transaction and touch no database."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

import orjson
from django.utils import timezone

from connectors.interface import Connector, Found, Missing, Unreadable
from decisions.models import Decision, Snapshot
from policy.actions import Action
from policy.definitions import OBSERVED
from policy.describe import amount_of
from policy.evidence import brought_up_to_date
from policy.expressions import ExpressionError
from policy.facts import Ask, World
from policy.paths import path_template

REPORTED = "reported by the agent"  # in place of a path
Sources = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Observation:
    world: World = field(default_factory=World)
    sources: Sources = field(default_factory=dict)
    action_id: UUID | None = None  # the version whose reads were made
    started_at: datetime = field(default_factory=timezone.now)
    ended_at: datetime = field(default_factory=timezone.now)
    retry_at: datetime | None = None  # when nothing was read, on account of a breaker, a quota or the provider's limit
    dry_run: dict[str, Any] | None = None

    def snapshots(self, tenant_id: UUID) -> list[Snapshot]:
        return [
            Snapshot(hash=source["hash"], tenant_id=tenant_id, value=self.world.records[name])
            for name, source in self.sources.items()
        ]

    def failing(self, **why: str | None) -> "Observation":
        return replace(self, world=World(self.world.records, **why))


def ask_of(decision: Decision, *, lots_supplied: int | None = None) -> Ask:
    """With all the evidence that the agent has sent since, or with only the first few lots of it."""
    said = decision.proposal
    rationale = said.get("rationale")
    cited = rationale.get("evidence") if isinstance(rationale, dict) else None
    return Ask(
        action=decision.action,
        params=decision.params,
        agent=decision.agent.name,
        key=str(decision.id),
        at=decision.created_at,
        evidence=brought_up_to_date([*(said.get("evidence") or ()), *(cited or ())], decision.supplied[:lots_supplied]),
        after=[str(each) for each in decision.after],
        expected_effect=said.get("expected_effect") or (),
        compensates=decision.parent_id is not None,
        part=decision.part,
        is_sequel="follows" in said,
        not_before=datetime.fromisoformat(said["not_before"]) if "not_before" in said else None,
        self_confidence=None if (raw := said.get("self_confidence")) is None else float(raw),
        has_rationale=bool(rationale),
        is_urgent=bool((said.get("urgency") or {}).get("deadline")),
        model_cost=said.get("model_cost") or 0,
        purpose=said.get("purpose"),
    )


def content_address(tenant_id: UUID, value: Any) -> str:
    """The tenant is hashed in, so that no snapshot is ever shared between two."""
    return sha256(tenant_id.bytes + orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()


class _Reader:
    def __init__(self, tenant_id: UUID, connector: Connector) -> None:
        self.tenant_id, self.connector, self.started_at = tenant_id, connector, timezone.now()
        self.records: dict[str, Any] = {}
        self.sources: Sources = {}

    def keep(self, name: str, path: str, value: Any) -> None:
        address = content_address(self.tenant_id, value)
        self.records[name] = value
        self.sources[name] = {"path": path, "hash": address, "fetched_at": timezone.now().isoformat()}

    def stopped(self, why: Unreadable, action_id: UUID | None = None) -> Observation:
        retry_at = timezone.now() + why.retry_after if why.retry_after else None
        return replace(self.done(action_id, unreadable=why.reason), retry_at=retry_at)

    def done(self, action_id: UUID | None = None, **why: str) -> Observation:
        return Observation(World(self.records, **why), self.sources, action_id, self.started_at)


def observe(tenant_id: UUID, action: Action, ask: Ask, connector: Connector) -> Observation:
    """Makes the action's reads, in order, since each path may use the records before it."""
    reader = _Reader(tenant_id, connector)
    for name, template in action.definition.reads.items():
        try:
            amount = amount_of(action, ask, reader.records) if "amount" in template.partition("{")[2] else 0
            path = path_template(template).render(ask.scope(world=reader.records, amount=amount))
        except ExpressionError as error:
            return reader.done(action.id, invalid=f"The {name} cannot be read: {error}.")
        match connector.read(path):
            case Found(value):
                reader.keep(name, path, value)
            case Missing():
                return reader.done(action.id, invalid=f"The provider has no such {name}.")
            case Unreadable() as why:
                return reader.stopped(why, action.id)
    return reader.done(action.id)


def as_reported(decision: Decision) -> Observation:
    """What the agent last said of the world, if its action is one for which Sayso reads nothing."""
    if decision.observed is None:
        return Observation()
    facts, at = decision.observed["facts"], decision.observed["at"]
    source = {"path": REPORTED, "hash": content_address(decision.tenant_id, facts), "fetched_at": at}
    return Observation(World({OBSERVED: facts}), {OBSERVED: source}, ended_at=datetime.fromisoformat(at))


def read_again(tenant_id: UUID, sources: Mapping[str, Mapping[str, Any]], connector: Connector) -> Observation:
    """Reads the same paths as before. A record that has gone is null, as a deletion expects."""
    reader = _Reader(tenant_id, connector)
    for name, source in sources.items():
        match connector.read(source["path"]):
            case Found(value):
                reader.keep(name, source["path"], value)
            case Missing():
                reader.keep(name, source["path"], None)
            case Unreadable() as why:
                return reader.stopped(why)
    return reader.done()
