"""Changes made in the browser have none of the operator's powers."""

import re

import pytest
from cryptography.fernet import Fernet
from django.db import transaction
from django.utils import timezone

from connectors import registry
from connectors.models import Connection
from policy import editing, store
from policy.mistakes import BadFile
from tests.erasure.conftest import sayso


@pytest.fixture
def edit(desk):
    desk.file["connections"]["shop"]["headers"] = {"Authorization": "stored-s3cret"}
    desk.apply()
    return lambda change: editing.edit(desk.person("admin"), change, now=timezone.now())


def headers():
    settings = registry.load_settings(Connection.objects.get(name="shop"))
    return {name: value.get_secret_value() for name, value in settings.headers.items()}


def test_an_edit_that_changes_nothing_activates_nothing(desk, edit):
    assert (edit(lambda file: None), desk.tenant.revision) == ([], 2)


def test_a_secret_is_kept_until_the_address_changes(edit):
    edit(lambda file: file["connections"]["shop"].update(timeout="PT3S"))
    assert headers() == {"Authorization": "stored-s3cret"}

    edit(lambda file: file["connections"]["shop"].update(base_url="https://elsewhere.test"))

    assert headers() == {}


def test_nothing_is_taken_from_the_environment(edit):
    edit(lambda file: file["connections"]["shop"].update(headers={"X-Key": "${SAYSO_SESSION_KEY}"}))

    assert headers() == {"X-Key": "${SAYSO_SESSION_KEY}"}


def test_a_change_that_is_rolled_back_leaves_nothing_in_force(desk, edit):
    with transaction.atomic():
        edit(lambda file: file["rules"].clear())
        assert store.in_force(desk.tenant).book.ruleset.rules == []
        transaction.set_rollback(True)

    desk.apply(rules=[{"id": "freeze", "actions": ["*"], "class": "DENY", "reason": "Audit."}])

    assert desk.refund()[1].reasons == ["Audit."]


@pytest.mark.parametrize(
    "change",
    [
        lambda admin, _: admin.update(roles=["admin", "reviewer"]),
        lambda admin, _: admin.update(groups=["leads"]),
        lambda admin, gate: gate.update(adjudicator=admin["email"]),
        lambda admin, gate: gate.update(kind="G5", expert=admin["email"]),
    ],
    ids=["role", "group", "adjudicator", "expert"],
)
def test_an_admin_cannot_give_themselves_a_say(desk, edit, change):
    def appoint(file):
        change(next(each for each in file["people"] if each["name"] == "Admin"), file["gates"]["desk"])

    with pytest.raises(BadFile, match="someone else must"):
        edit(appoint)

    assert editing.edit(desk.person("owner"), appoint, now=timezone.now())


def test_an_admin_cannot_lift_the_limit_of_their_own_group(desk, edit):
    desk.change_person("admin", roles=["admin", "reviewer"], groups=["leads"])
    desk.change_gate(limits={"leads": 100})

    assert edit(lambda file: file["gates"]["desk"].update(limits={"leads": 50}))
    with pytest.raises(BadFile, match="someone else must raise"):
        edit(lambda file: file["gates"]["desk"].update(limits={}))


def test_a_connection_whose_key_is_lost_is_never_left_out(desk, edit, monkeypatch, tmp_path):
    desk.apply(connections={"chat": {"kind": "slack", "token": "xoxb-1"}})
    Connection.objects.filter(name="chat").update(secrets=Fernet(Fernet.generate_key()).encrypt(b"{}").decode())

    with pytest.raises(BadFile, match="secrets of the connection chat"):
        edit(lambda file: file["tenant"].update(name="Acme Ltd"))
    assert "secrets of the connection chat" in desk.browser("admin").get("/admin/connections", follow=True).text

    (path := tmp_path / "acme.yaml").write_text(dumped := sayso("dump", "acme"))
    for variable in re.findall(r"\$\{(\w+)\}", dumped):
        monkeypatch.setenv(variable, "new")
    sayso("apply", str(path))

    assert "# No key opens the secrets of chat." in dumped
    assert registry.load_settings(Connection.objects.get(name="chat", active=True)).token.get_secret_value() == "new"
