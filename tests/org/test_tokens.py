import hashlib
from datetime import UTC, datetime, timedelta

import pytest

from org import tokens
from org.models import Agent, Login, Person, Token
from tests.org.people import make_person, make_tenant

pytestmark = pytest.mark.django_db
NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


@pytest.fixture
def agent():
    return make_tenant().agents.create(name="bot")


@pytest.fixture
def person():
    return make_person(make_tenant("globex"))


@pytest.fixture(params=["agent", "person"])
def holder(request):
    return request.getfixturevalue(request.param)


def test_one_query_finds_the_holder_and_its_tenant(holder, django_assert_num_queries):
    secret = tokens.issue(holder, now=NOON)

    with django_assert_num_queries(1):
        found = tokens.authenticate(secret, now=NOON)
        assert (found, found.tenant) == (holder, holder.tenant)


def test_only_the_hash_and_the_public_start_are_stored(agent):
    secret = tokens.issue(agent, now=NOON)

    stored = Token.objects.values().get()
    assert stored["hash"] == hashlib.sha256(secret.encode()).hexdigest()
    assert secret.startswith(stored["label"])
    assert secret.removeprefix(stored["label"]) not in str(stored)


def test_a_persons_token_lasts_ninety_days(person):
    secret = tokens.issue(person, now=NOON)

    assert tokens.authenticate(secret, now=NOON + timedelta(days=90, seconds=-1)) == person
    assert tokens.authenticate(secret, now=NOON + timedelta(days=90)) is None


def test_an_agents_token_does_not_expire(agent):
    assert tokens.authenticate(tokens.issue(agent, now=NOON), now=NOON + timedelta(days=3650)) == agent


def test_revoking_ends_that_token_alone(holder):
    revoked, kept = tokens.issue(holder, now=NOON), tokens.issue(holder, now=NOON)

    assert tokens.revoke(holder.tenant, revoked.rpartition("_")[0], now=NOON)

    assert tokens.authenticate(revoked, now=NOON) is None
    assert tokens.authenticate(kept, now=NOON) == holder


def test_revoking_again_keeps_the_first_time(agent):
    label = tokens.issue(agent, now=NOON).rpartition("_")[0]

    tokens.revoke(agent.tenant, label, now=NOON)
    tokens.revoke(agent.tenant, label, now=NOON + timedelta(days=1))

    assert Token.objects.get().revoked_at == NOON


def test_a_tenant_cannot_revoke_anothers_token(agent, person):
    secret = tokens.issue(agent, now=NOON)

    assert not tokens.revoke(person.tenant, Token.objects.get().label, now=NOON)
    assert tokens.authenticate(secret, now=NOON) == agent


@pytest.mark.parametrize(
    ("kind", "model", "flag"),
    [("agent", Agent, "active"), ("person", Person, "active"), ("person", Login, "is_active")],
)
def test_deactivation_ends_a_token(request, kind, model, flag):
    secret = tokens.issue(request.getfixturevalue(kind), now=NOON)

    model.objects.update(**{flag: False})

    assert tokens.authenticate(secret, now=NOON) is None


@pytest.mark.parametrize(
    "junk",
    ["", "\x00", "\ud800", "é" * 100_000, f"sayso_{'0' * 12}_{'0' * 64}"],
    ids=["empty", "nul", "surrogate", "huge", "unknown"],
)
def test_junk_is_nobody(agent, junk):
    tokens.issue(agent, now=NOON)

    assert tokens.authenticate(junk, now=NOON) is None
