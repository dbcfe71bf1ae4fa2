"""What one address may try, however many logins it spreads its tries over."""

import pytest
from django.test import Client

from inbox.accounts.views import enrolling
from tests.accounts import steps
from tests.accounts.conftest import ada, mail_server  # noqa: F401
from tests.limits.caps import capped

pytestmark = pytest.mark.usefixtures("ada", "mail_server")


@pytest.mark.parametrize(
    ("path", "limit", "cause"), [("/login", 10, "Too many failed"), ("/login/code", 30, "Too many codes")]
)
def test_an_address_has_only_so_many_tries(path, limit, cause):
    def try_as(name, address="127.0.0.1"):
        fields = {"login": f"{name}@acme.test", "email": f"{name}@acme.test", "password": "a guess"}
        return Client(REMOTE_ADDR=address).post(path, fields).text

    assert not any(cause in try_as(n) for n in range(limit))
    with capped():
        assert cause in try_as("one-more")
    assert cause not in try_as("another", "192.0.2.1")


def test_a_login_has_only_so_many_passkeys(monkeypatch):
    monkeypatch.setattr(enrolling, "MOST_PASSKEYS", 0)

    assert "Remove one first" in steps.signed_in().post("/settings/security/passkey", follow=True).text


def test_an_address_has_ten_tries_with_a_passkey(client):
    with capped():
        statuses = [client.post("/login/passkey", {"credential": "{}"}).status_code for _ in range(11)]

    assert statuses == [302] * 10 + [429]
