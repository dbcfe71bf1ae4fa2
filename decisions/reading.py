"""The read path: a read within the charter, for its usual purpose, needs only policy and a record of it."""

from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from decisions import grounds, rationing
from decisions.batch import Batch
from decisions.connections import Watched
from decisions.models import DataAccess
from decisions.refusals import NotAllowed, Refusal, TooLate, Unavailable
from decisions.stages.observe import Observation, observe
from decisions.transactions import for_tenant
from org.models import Agent
from policy import injection, precheck
from policy.actions import Action
from policy.definitions import Class
from policy.describe import Description, Invalid, in_charter, validate
from policy.facts import Ask
from policy.rules import Resolution
from receipts.chain import Entry, Personal


@dataclass(frozen=True)
class Read:
    records: dict[str, Any]
    receipt_id: str


def read(agent: Agent, name: str, params: dict[str, Any], purpose: str | None) -> Read | None:
    """None when it must take the full path instead."""
    ask = Ask(name, params, agent.name, key="", at=timezone.now(), purpose=purpose)
    with for_tenant(agent.tenant_id) as batch:
        book = batch.in_force[agent.tenant_id].book
        action = validate(book, ask)
        if isinstance(action, Invalid):
            raise Refusal(" ".join(action.reasons))
        if not action.is_read:
            raise Refusal(f"{name} is not a read. Propose it instead.")
        if not _is_routine(batch, agent, action, ask):
            return None
        delay = rationing.admit(batch, book, action)
    if delay:
        raise Unavailable(delay.reason)

    connector = Watched.for_action(book, action)
    observation = observe(agent.tenant_id, action, ask, connector)
    with for_tenant(agent.tenant_id) as batch:
        batch.breakers.record(connector.with_others)
        rationing.count_extra(batch, connector.with_others)
        answer = _decide(batch, agent, action, ask, observation)
    # Outside the transaction, so that a refusal still counts toward the breaker.
    if isinstance(answer, Refusal):
        raise answer
    return answer


def _is_routine(batch: Batch, agent: Agent, action: Action, ask: Ask) -> bool:
    book, controls = batch.in_force[agent.tenant_id]
    if controls.level(agent.name, action.definition.connection) == "HALT":
        raise TooLate(precheck.PAUSES["HALT"])
    is_current = book.actions.get(action.name) == action
    return is_current and in_charter(book, ask) and ask.purpose in (None, action.definition.purpose)


def _decide(batch: Batch, agent: Agent, action: Action, ask: Ask, observation: Observation) -> Read | Refusal | None:
    if not _is_routine(batch, agent, action, ask):
        return None
    book, world = batch.in_force[agent.tenant_id].book, observation.world
    described = precheck.examine(book, ask, world, batch.now)
    if not isinstance(described, Description):
        return (Unavailable if world.unreadable else NotAllowed)(" ".join(described.reasons))
    resolution = book.ruleset.resolve(action.name, described.values)
    if resolution.policy_class is Class.DENY:
        return NotAllowed(" ".join(rule.reason for rule, _, _ in resolution.winners))
    asks_more = (
        error or (matched and rule.substance().keys() - {"when", "class"}) for rule, matched, error in resolution.trace
    )
    if (resolution.winners and resolution.policy_class is not Class.AUTONOMOUS) or any(asks_more):
        return None
    if injection.suspected({}, {"world": dict(world.records)}):
        return None
    return Read(dict(world.records), _record(batch, agent, ask, described, observation, resolution))


def _record(
    batch: Batch, agent: Agent, ask: Ask, described: Description, observation: Observation, resolution: Resolution
) -> str:
    action, subject = described.action, described.subject or ""
    purpose = action.definition.purpose or ""
    about = (f"target:{described.target}", *([f"person:{subject}"] if subject else []))
    details = {"params": ask.params, "target": described.target, "subject": subject, "sources": observation.sources}
    entry = Entry(
        agent.tenant_id,
        "data.access",
        {
            "agent": {"id": str(agent.id), "name": agent.name},
            "action": {"name": action.name, "version": action.version},
            "purpose": purpose,
            "revision": batch.in_force[agent.tenant_id].book.revision,
            "rule_evaluations": [{"rule": rule.id, "matched": matched} for rule, matched, _ in resolution.trace],
            "details": Personal(details, about),
        },
    )
    batch.addenda.append(entry)
    look = DataAccess(
        tenant_id=agent.tenant_id,
        agent=agent,
        action=action.name,
        target=described.target,
        subject=subject,
        purpose=purpose,
        at=batch.now,
        receipt_id=entry.id,
    )
    grounds.log_access(batch, look, observation.world.records.values())
    return str(entry.id)
