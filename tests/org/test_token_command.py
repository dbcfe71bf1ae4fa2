from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from org import tokens
from org.models import Token
from tests.org.people import make_person, make_tenant


@pytest.fixture(autouse=True)
def acme(db):
    acme = make_tenant()
    acme.agents.create(name="bot")
    acme.agents.create(name="retired", active=False)
    make_person(acme)
    make_person(acme, "left@acme.test", active=False)
    return acme


def token(*arguments):
    out = StringIO()
    call_command("token", *arguments, stdout=out)
    return out.getvalue()


@pytest.mark.parametrize(("option", "name"), [("--agent=bot", "bot"), ("--person=ADA@acme.test", "Ada")])
def test_the_token_is_printed_alone(option, name):
    (secret,) = token("acme", option).splitlines()

    assert tokens.authenticate(secret, now=timezone.now()).name == name


def test_a_listed_label_revokes_its_token():
    secret = token("acme", "--agent=bot").strip()

    token("acme", "--revoke", token("acme", "--list").split()[0])

    assert tokens.authenticate(secret, now=timezone.now()) is None
    assert "revoked" in token("acme", "--list")


def test_the_list_shows_the_state_of_this_tenants_tokens_and_no_secret(acme):
    ada, now = acme.people.get(active=True), timezone.now()
    tokens.issue(ada, now=now - timedelta(days=91))
    tokens.issue(ada, now=now)
    secret = tokens.issue(acme.agents.get(name="bot"), now=now)
    tokens.issue(acme.agents.get(name="retired"), now=now)
    tokens.issue(make_tenant("globex").agents.create(name="stranger"), now=now)

    listing = token("acme", "--list")

    assert [line.split()[5] for line in listing.splitlines()] == ["expired", "expires", "active", "holder"]
    assert secret not in listing


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["acne", "--agent=bot"], "no tenant 'acne'. This install has: acme"),
        (["acme", "--agent=nobody"], "no agent 'nobody'"),
        (["acme", "--agent="], "no agent ''"),
        (["acme", "--agent=retired"], "deactivated"),
        (["acme", "--person=nobody@acme.test"], "no person"),
        (["acme", "--person=left@acme.test"], "deactivated"),
        (["acme", "--revoke=sayso_0"], "no token with that label"),
        (["acme"], "one of the arguments"),
    ],
)
def test_a_mistake_is_named_and_issues_nothing(arguments, complaint):
    with pytest.raises(CommandError, match=complaint):
        token(*arguments)

    assert not Token.objects.exists()
