"""API tokens. A secret is shown once, when it is issued, and only its hash is kept."""

import hashlib
import re
import secrets
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from org.compiled import Compiled, Given
from org.models import Agent, Person, Tenant, Token

PERSON_TOKEN_LIFE = timedelta(days=90)
SECRET_SHAPE = re.compile(r"sayso_[0-9a-f]{12}_[0-9a-f]{64}")


def issue(holder: Agent | Person, *, now: datetime) -> str:
    """Return a new secret. A person's expires; an agent's lasts until it is revoked."""
    label = f"sayso_{secrets.token_hex(6)}"
    secret = f"{label}_{secrets.token_hex(32)}"
    token = Token(label=label, hash=_hash(secret), created_at=now)
    if isinstance(holder, Agent):
        token.agent = holder
    else:
        token.person = holder
        token.expires_at = now + PERSON_TOKEN_LIFE
    token.save()
    return secret


def _unended(now: datetime | Given) -> QuerySet[Token]:
    return Token.objects.filter(
        Q(expires_at=None) | Q(expires_at__gt=now),
        Q(agent__active=True) | Q(person__active=True, person__login__is_active=True),
        revoked_at=None,
    )


@Compiled
def _live_tokens() -> QuerySet[Token]:
    live = _unended(Given("now")).filter(hash=Given("hash"), suspended_at=None)
    return live.select_related("agent__tenant", "person__tenant")


def authenticate(secret: str, *, now: datetime) -> Agent | Person | None:
    """The holder of a live token, with its tenant loaded, in one query. Any string is safe to pass."""
    if not SECRET_SHAPE.fullmatch(secret):
        return None
    token = next(iter(_live_tokens(hash=_hash(secret), now=now)), None)
    return token.holder if token else None


def revoke(tenant: Tenant, label: str, *, now: datetime) -> bool:
    """End a token for good. False if the tenant has none with that label; a repeat changes nothing."""
    matching = of_tenant(tenant).filter(label=label)
    matching.filter(revoked_at=None).update(revoked_at=now)
    return matching.exists()


def suspend_all(tenant: Tenant, *, now: datetime) -> int:
    """Any of them may have been revoked in the history that a restore lost. Returns how many await review."""
    of_tenant(tenant).filter(revoked_at=None).update(suspended_at=now)
    return suspended(tenant, now=now).count()


def suspended(tenant: Tenant, *, now: datetime) -> QuerySet[Token]:
    """Those that would work if they were reinstated."""
    return (of_tenant(tenant) & _unended(now)).exclude(suspended_at=None)


def is_suspended(secret: str, *, now: datetime) -> bool:
    """Any string is safe to pass."""
    if not SECRET_SHAPE.fullmatch(secret):
        return False
    return _unended(now).filter(hash=_hash(secret)).exclude(suspended_at=None).exists()


def reinstate(tenant: Tenant, label: str, *, now: datetime) -> bool:
    """False unless it was one of the tenant's `suspended`."""
    return bool(suspended(tenant, now=now).filter(label=label).update(suspended_at=None))


def of_tenant(tenant: Tenant) -> QuerySet[Token]:
    return Token.objects.filter(Q(agent__tenant=tenant) | Q(person__tenant=tenant))


def live_of(person: Person, *, now: datetime) -> QuerySet[Token]:
    return person.tokens.filter(revoked_at=None, expires_at__gt=now).order_by("created_at", "pk")


def _hash(secret: str) -> str:
    # 256 random bits can't be guessed, so a slow password hash would only slow every request.
    return hashlib.sha256(secret.encode()).hexdigest()
