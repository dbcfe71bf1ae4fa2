import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from connectors.models import Connection
from org import tokens
from org.models import Person, Tenant
from policy import store
from policy.models import Activation
from receipts.models import Disclosure, Receipt
from receipts.reading import opened


@pytest.fixture
def run(desk, tmp_path):
    def run(*options):
        path = tmp_path / "tenant.json"
        path.write_text(json.dumps(desk.file))
        call_command("apply", path, *options, stdout=(output := StringIO()))
        return output.getvalue()

    return run


def test_applying_the_same_file_again_changes_nothing(desk, run):
    assert run() == "acme: 0 changes applied.\n"
    assert (desk.tenant.revision, Receipt.objects.count()) == (1, 1)


def test_check_shows_the_diff_and_changes_nothing(desk, run):
    desk.file["rules"][0]["when"] = "amount > 5"

    assert '~ rules.ceiling.when: "amount > 2000000" -> "amount > 5"' in run("--check")
    assert desk.tenant.revision == 1


def test_a_bad_file_changes_nothing(desk, run):
    desk.file["people"].pop()
    desk.file["rules"][0]["when"] = "amount >"

    with pytest.raises(CommandError, match=r"rules\[0\] \(ceiling\).when"):
        run()

    assert desk.person("employee").active


def test_a_failure_half_way_changes_nothing(desk, monkeypatch):
    desk.file["people"].pop()
    monkeypatch.setattr("policy.activation.seal", lambda *_, **__: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        desk.apply()

    assert (desk.person("employee").active, desk.tenant.revision) == (True, 1)


def test_only_a_changed_definition_gets_a_new_version_and_each_activation_a_receipt(desk):
    desk.change_action("order.tag", title="Label an order")

    book = store.current(desk.tenant)
    assert (book.actions["order.tag"].version, book.actions["order.refund"].version) == (2, 1)
    assert book.ruleset.version == 1
    assert opened(Activation.objects.get(revision=2).receipt)["changes"] == [
        {"path": "actions.order.tag.title", "before": "Tag an order", "after": "Label an order"}
    ]


def test_what_the_file_drops_is_deactivated_and_its_token_never_returns(desk):
    token, employee = desk.token("employee"), desk.file["people"].pop()
    del desk.file["connections"]["keyless"], desk.file["actions"]["order.refund_keyless"]
    desk.apply()
    assert (desk.person("employee").active, Connection.objects.get(name="keyless").active) == (False, False)

    desk.apply(people=[employee])

    back = desk.person("employee")
    assert (back.active, back.team.name, back.manager) == (True, "Support", desk.person("lead"))
    assert tokens.authenticate(token, now=timezone.now()) is None


def test_a_change_made_in_the_browser_is_not_overwritten_without_force(desk, run):
    Person.objects.filter(pk=desk.person("lead").pk).update(groups=["finance"])

    with pytest.raises(CommandError, match=r"(?s)made in the browser.*people.lead@acme.test.groups.*--force"):
        run()
    run("--force")

    assert desk.person("lead").groups == ["leads"]


def test_a_file_that_keeps_a_change_made_in_the_browser_needs_no_force(desk, run):
    Tenant.objects.update(name="Acme Ltd")
    desk.file["tenant"]["name"] = "Acme Ltd"
    run()

    desk.file["tenant"]["name"] = "Acme plc"

    assert "1 change applied" in run()


def test_a_new_secret_is_a_change_that_is_shown_and_stored_nowhere_in_the_clear(desk, run):
    for secret in ("first-s3cret", "second-s3cret"):
        desk.file["connections"]["shop"]["headers"] = {"Authorization": secret}
        output = run()

        assert "connections.shop.headers" in output
        rows = [list(model.objects.values()) for model in (Connection, Activation, Receipt, Disclosure)]
        assert "s3cret" not in output + repr(rows)


def test_two_tenants_share_a_login_and_nothing_else(desk, other_desk):
    other_desk.apply(people=[{"email": desk.email("owner"), "name": "A Consultant"}])

    visitor = Person.objects.get(tenant__slug="globex", email=desk.email("owner"))
    assert (visitor.login, visitor.roles) == (desk.person("owner").login, [])
    assert desk.person("owner").name == "Owner"
