from functools import partial
from itertools import count
from uuid import UUID

import pytest
from django.test import Client
from django.urls import resolve
from django.utils import timezone

from connectors.records.models import RecordChange
from decisions.models import Erasure, LegalHold
from decisions.stages import propose
from inbox.admin.site import site
from inbox.models import RulesetDraft
from org.models import Person
from policy.models import DraftAction
from tests.admin.pages import Admin, set_up

READ, WRITE, BOTH = {"GET"}, {"POST"}, {"GET", "POST"}
DECISION_ID = UUID(int=1)
DRAFT_ID = 10**9
# These name something that only acme has.
OF_ONE_THING = {
    f"/admin/draft/rules/from/{DECISION_ID}": BOTH,
    "/admin/draft/rules/edit/acme-rule": BOTH,
    "/admin/draft/rules/remove/acme-rule": BOTH,
    "/admin/draft/replay.csv": READ,
    **{f"/admin/draft-actions/{DRAFT_ID}/{verb}": BOTH for verb in ("adopt", "remove")},
    "/admin/versions/2": BOTH,
    **{f"/admin/erasure/{kind}{DECISION_ID}": BOTH for kind in ("", "holds/")},
    "/admin/receipts/2": READ,
    f"/admin/receipts/records/{DRAFT_ID}": READ,
    "/admin/model/plans/edit/launch": BOTH,
    "/admin/model/plans/restore/launch": WRITE,
    **{f"/admin/ledger/{page}": BOTH for page in ("edit/hosting", "envelopes/hosting", f"entries/{DECISION_ID}")},
    "/admin/connections/test/acme-api": WRITE,
    **{
        f"/admin/{section}/{verb}/{name}": BOTH
        for verb in ("edit", "remove")
        for section, name in {
            "actions": "acme.action",
            "gates": "acme-gate",
            "connections": "acme-api",
            "people": "employee@acme.test",
            "agents": "acme-agent",
            "budgets/envelopes": "acme-budget",
            "budgets/quotas": "acme-api",
        }.items()
    },
}
ADDRESSES = {
    **dict.fromkeys(("/admin", "/admin/", "/admin/draft", "/admin/draft/replay", "/admin/versions"), READ),
    **dict.fromkeys(("/admin/budgets", "/admin/receipts", "/admin/export", "/admin/export.yaml"), READ),
    **{f"/admin/{section}": READ for section in ("actions", "gates", "connections", "people", "agents")},
    **{f"/admin/{section}/new": BOTH for section in ("actions", "gates", "people", "agents")},
    **{f"/admin/budgets/{page}": BOTH for page in ("edit", "envelopes/new", "quotas/new")},
    **dict.fromkeys(("/admin/draft/rules/new", "/admin/try", "/admin/organisation", "/admin/notifications"), BOTH),
    **{f"/admin/connections/new/{kind}": BOTH for kind in ("http", "mcp", "model")},
    "/admin/connections/new": READ,
    **dict.fromkeys(("/admin/people.csv", "/admin/corrections"), READ),
    **dict.fromkeys(("/admin/people/import", f"/admin/people/import/{UUID(int=0)}"), BOTH),
    "/admin/draft-actions": READ,
    **dict.fromkeys(("/admin/erasure", "/admin/erasure/holds/new"), BOTH),
    **dict.fromkeys(("/admin/packs", "/admin/model", "/admin/model/plans", "/admin/ledger"), READ),
    **dict.fromkeys(("/admin/packs/support", "/admin/model/goals/new", "/admin/ledger/new"), BOTH),
    **OF_ONE_THING,
    **{
        f"/admin/draft/{verb}": WRITE
        for verb in ("start", "restart", "discard", "replay/start", "replay/continue", "activate")
    },
}


@pytest.fixture(autouse=True)
def acme(desk, admin, monkeypatch):
    desk.apply(
        rules=[{"id": "acme-rule", "actions": ["order.untag"], "class": "DENY", "reason": "Acme says no."}],
        actions={"acme.action": desk.file["actions"]["script.run"]},
        gates={"acme-gate": {}},
        connections={"acme-api": desk.file["connections"]["shop"]},
        agents=[{"name": "acme-agent"}],
        budgets={
            "envelopes": {"acme-budget": {"actions": ["*"], "total": 1, "per": "P1D"}},
            "quotas": {"acme-api": {"calls": 9, "per": "P1D"}},
        },
    )
    desk.call("bot", "PUT", "/actions/acme.tool", {"title": "Acme’s tool", "params": {}})
    DraftAction.objects.update(id=DRAFT_ID)
    with monkeypatch.context() as patch:
        patch.setattr(RecordChange._meta.pk, "get_default", count(DRAFT_ID).__next__)
        admin.save("/admin/model/plans/new", name="launch", title="Acme’s launch")
        envelope = admin.save("/admin/ledger/new", name="hosting", title="Acme’s", total="9", owner=desk.email("lead"))
        envelope.press("Enter", id=DECISION_ID, memo="Acme’s servers", cents="1", requested_by=desk.email("lead"))
    LegalHold.objects.create(id=DECISION_ID, tenant=desk.tenant, reason="Acme is sued.", at=timezone.now())
    Erasure.objects.create(id=DECISION_ID, tenant=desk.tenant, days=30, state="erasing", started_at=timezone.now())
    admin.add_rule()
    admin.replay()
    with monkeypatch.context() as patch:
        patch.setattr(propose, "draft", partial(propose.draft, id=DECISION_ID))
        desk.answer(desk.tag()[1], "reject", reason="Not for Acme.")


def test_every_admin_address_is_in_the_table():
    assert {resolve(address).url_name for address in ADDRESSES} == {pattern.name for pattern in site.get_urls()}


@pytest.mark.parametrize("who", [pytest.param("owner", marks=pytest.mark.thorough), "admin"])
def test_owners_and_admins_reach_every_page(desk, who):
    client = desk.browser(who)
    for address, methods in ADDRESSES.items():
        assert client.get(address, follow=True).status_code == (200 if "GET" in methods else 405), address
        status = client.post(address, {"days": 7}).status_code
        assert status in ((200, 302) if "POST" in methods else (405,)), address


@pytest.mark.parametrize("who", ["lead", "auditor", "employee"])
def test_no_other_role_reaches_any(desk, who):
    client = desk.browser(who)
    for address in ADDRESSES:
        assert (client.get(address).status_code, client.post(address).status_code) == (403, 403), address


def test_a_visitor_is_sent_to_the_products_own_sign_in(admin):
    for address in ADDRESSES:
        assert Client().get(address).url.startswith("/login?next="), address
    for stock in ("/admin/login/", "/admin/password_change/", "/admin/org/login/"):
        assert admin.client.get(stock).status_code == 404


def test_another_tenants_admin_sees_and_changes_nothing(desk, other_desk):
    stranger, before, draft = Admin(other_desk.person("admin")), set_up(desk), RulesetDraft.objects.values().get()
    for address, methods in ADDRESSES.items():
        page = stranger.open(address)
        if address in OF_ONE_THING:
            assert (page.status if "GET" in methods else stranger.client.post(address).status_code) == 404, address
        assert "acme" not in page.text.lower(), address
        if "POST" in methods:
            assert stranger.client.post(address, {"days": 7, "reason": "x", "tenant": "acme"}).status_code < 500
    assert stranger.open(f"/admin/try?decision={desk.tag()[1].id}").status == 404
    assert (set_up(desk), RulesetDraft.objects.filter(tenant=desk.tenant).values().get()) == (before, draft)


def test_a_form_opened_in_one_tenant_is_not_saved_into_another(desk, other_desk, admin):
    Person.objects.create(
        tenant=other_desk.tenant, login=desk.person("admin").login, email=desk.email("admin"), name="A", roles=["admin"]
    )
    form = admin.open("/admin/gates/new").form("Save")
    admin.client.post("/tenant", {"tenant": other_desk.tenant.id})

    assert "another organisation" in form.submit(name="late").text
    assert "late" not in set_up(other_desk)["gates"]


def test_a_post_needs_its_csrf_token(desk):
    client = Client(enforce_csrf_checks=True)
    client.force_login(desk.person("admin").login)

    assert client.post("/admin/draft/restart").status_code == 403


@pytest.mark.parametrize(
    ("address", "button"),
    [
        ("/admin/gates/remove/acme-gate", "Remove"),
        ("/admin/versions/1", "Roll back"),
        ("/admin/versions/1", "Replace the draft"),
        ("/admin/draft", "Discard"),
        ("/admin/draft/rules/remove/tags", "Remove"),
    ],
)
def test_a_button_shown_in_one_tenant_does_nothing_in_its_twin(desk, other_desk, admin, address, button):
    other_desk.apply(rules=desk.file["rules"][-1:], gates={"acme-gate": {}})
    Admin(other_desk.person("admin")).add_rule()
    Person.objects.create(
        tenant=other_desk.tenant, login=desk.person("admin").login, email=desk.email("admin"), name="A", roles=["admin"]
    )
    form, before = admin.open(address).form(button), (set_up(other_desk), list(RulesetDraft.objects.values()))
    admin.client.post("/tenant", {"tenant": other_desk.tenant.id})

    page = form.submit()

    assert (set_up(other_desk), list(RulesetDraft.objects.values())) == before
    assert "another organisation" in page.text
