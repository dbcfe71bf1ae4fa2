"""Asks an agent's model what to propose, and accounts for it."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from django.utils import timezone

from connectors import registry
from connectors.deadline import Deadline
from connectors.interface import Unreadable
from connectors.models import Connection
from decisions import rationing
from decisions.connections import Watched
from decisions.runs.thinking.conversing import Ending, converse
from decisions.runs.thinking.prompt import prompt_for, quoted
from decisions.runs.thinking.spending import AFTER_A_FIX, SOON, Postponed, Spending
from decisions.runs.thinking.thought import Thought
from decisions.runs.thinking.tools import Toolbox
from decisions.transactions import for_tenant
from org.models import Agent
from policy import store
from policy.actions import matches
from policy.rulebook import Rulebook
from policy.thinking import Thinking
from receipts.canonical import digest
from receipts.chain import Entry, Personal


def think(
    agent: Agent,
    book: Rulebook,
    thinking: Thinking,
    situation: Mapping[str, Any],
    *,
    run_id: str,
    subject: str = "",
    is_urgent: bool = False,
) -> Thought | Postponed:
    """Call it outside any transaction. Whatever comes of it, what it spent is charged and sealed when it returns."""
    deadline, name = Deadline(thinking.time_limit.total_seconds()), thinking.connection
    connection = Connection.objects.filter(tenant=agent.tenant_id, name=name, kind="model", active=True).first()
    if connection is None:
        return Postponed(f"There is no longer a model connection named {name}.", timezone.now() + AFTER_A_FIX)
    connector = registry.transport(connection)
    charter = [action for action in book.actions.values() if matches(action.name, book.charters.get(agent.name, ()))]
    actions = [action for action in charter if not action.is_read]
    toolbox = Toolbox(agent, [action for action in charter if action.is_read and matches(action.name, thinking.tools)])
    prompt = prompt_for(agent.name, book, thinking, situation, actions, toolbox.tools)
    spending = Spending(store.current(agent.tenant), name, connector.settings, subject)
    with for_tenant(agent.tenant_id) as batch:
        if obstacle := spending.obstacle(batch, agent.name, is_urgent=is_urgent):
            return obstacle

    chat = connector.chat(prompt)
    ending = converse(chat, toolbox, thinking, deadline)

    with for_tenant(agent.tenant_id) as batch:
        watched = Watched((agent.tenant_id, name), connector, outages=chat.outages)
        watched.extra_requests = len(chat.outages[1:])
        batch.breakers.record([watched])
        rationing.count_extra(batch, [watched])
        facts = {"id": connector.settings.model, "connection": name, "temperature": thinking.temperature}
        facts |= spending.charge(batch, chat.spent)
        prompt_hash = sha256(quoted(prompt).encode()).hexdigest()
        said = ending._asdict() if isinstance(ending, Ending) else {"failure": ending.reason}
        reasoning = {"prompt_hash": prompt_hash, "reads": toolbox.used, **said}
        entry = _entry(agent, run_id, subject, facts, reasoning)
        if chat.spent or isinstance(ending, Ending):
            batch.addenda.append(entry)
    if isinstance(ending, Unreadable):
        wait = ending.retry_after or (SOON if ending.outage else AFTER_A_FIX)
        return Postponed(ending.reason, batch.now + wait, was_paid_for=bool(chat.spent))
    return Thought(
        **said,
        actions=[action.name for action in actions],
        max_proposals=thinking.max_proposals,
        reads=toolbox.used,
        model=facts | {"prompt_hash": prompt_hash, "reasoning_digest": digest(reasoning), "receipt_id": str(entry.id)},
    )


def _entry(agent: Agent, run_id: str, subject: str, model: dict[str, Any], details: dict[str, Any]) -> Entry:
    about = (f"run:{run_id}", *([f"person:{subject}"] if subject else []))
    who = {"id": str(agent.id), "name": agent.name}
    body = {"agent": who, "run_id": run_id, "model": model, "details": Personal(details, about)}
    return Entry(agent.tenant_id, "model.call", body)
