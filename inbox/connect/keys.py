"""Keys, as an admin makes, revokes and reinstates them. Each change gets a receipt."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction

from decisions.refusals import AlreadyAnswered, TooLate
from org import tokens
from org.models import Agent, Person, Token
from policy import store
from receipts.chain import Entry, seal

MOST_LIVE = 20  # of one agent
NO_LONGER_SUSPENDED = "One of those is no longer suspended, so nothing was changed. Check the list and try again."


@transaction.atomic
def make(person: Person, agent: Agent, *, seen: int, now: datetime) -> str:
    """The secret. `seen` is how many keys the agent had ever had, so a form that is sent twice makes one."""
    store.lock_for_change(person.tenant)
    agent.refresh_from_db()
    if not agent.active:
        raise TooLate("This agent has been removed.")
    if agent.tokens.count() != seen:
        raise AlreadyAnswered(
            "A key has been made since that page opened, so no other was. "
            "A key is shown only once: if you lost it, revoke it and make another."
        )
    if agent.tokens.filter(revoked_at=None).count() >= MOST_LIVE:
        raise TooLate(f"An agent can have up to {MOST_LIVE} keys. Revoke one first.")
    secret = tokens.issue(agent, now=now)
    _seal("key_made", person, agent, secret.rpartition("_")[0], now)
    return secret


@transaction.atomic
def revoke(person: Person, agent: Agent, label: str, *, now: datetime) -> None:
    if agent.tokens.select_for_update().filter(label=label, revoked_at=None).exists():
        tokens.revoke(person.tenant, label, now=now)
        _seal("key_revoked", person, agent, label, now)


@transaction.atomic
def review(person: Person, chosen: Iterable[Token], *, reinstates: bool, now: datetime) -> None:
    """Reinstate or revoke all of these suspended tokens, or none. People's are among them."""
    store.lock_for_change(person.tenant)
    for token in chosen:
        if not tokens.suspended(person.tenant, now=now).filter(pk=token.pk).exists():
            raise TooLate(NO_LONGER_SUSPENDED)
        (tokens.reinstate if reinstates else tokens.revoke)(person.tenant, token.label, now=now)
        _seal("key_reinstated" if reinstates else "key_revoked", person, token.holder, token.label, now)


def _seal(kind: str, person: Person, holder: Agent | Person, label: str, now: datetime) -> None:
    whose = "agent" if isinstance(holder, Agent) else "person"
    body = {whose: str(holder.id), "label": label, "by": {"person": str(person.id)}}
    seal([Entry(person.tenant_id, kind, body)], now=now)
