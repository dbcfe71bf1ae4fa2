from uuid import uuid4

from django.test import Client

from decisions.models import Run
from policy import store, yaml_text
from tests.audit.steps import look
from tests.inbox.reading import read
from tests.runs.conftest import WATCHER
from tests.support.runs import event_url, proposed_by, run_now

PEOPLE = ("owner", "admin", "auditor", "lead", "colleague", "accountant", "employee")


def start(desk, who, **fields):
    form = {"tenant": desk.tenant.id, "agent": "watcher", "key": uuid4()} | fields
    return desk.browser(who).post("/runs", form)


def test_who_may_see_and_start_runs(desk, other_desk, define):
    desk.shop.orders["list"]["note"] = "Paid with 4242 4242 4242 4242"
    define()
    run = run_now(desk, "watcher", "<i>Please</i> look.", who="colleague")
    browsers = [*map(desk.browser, PEOPLE), other_desk.browser("owner"), Client()]

    assert [str(run.id) in browser.get("/runs").text for browser in browsers] == [True] * 5 + [False] * 4

    owners, managers, askers = (browsers[place].get(f"/runs/{run.id}?replay").text for place in (0, 3, 4))
    assert "signals and proposals are the same" in owners and "&lt;i&gt;Please" in owners
    assert "order:order-1" in managers and "Replay" not in managers
    assert "&lt;i&gt;Please" in askers and "order-1" not in askers
    records = browsers[0].get(f"/runs/{run.id}/reads/list").text
    assert "order-3" in records and "4242 4242" not in records
    assert f'href="/runs/{run.id}"' in browsers[3].get(f"/decisions/{proposed_by(run)[0].id}").text

    assert [start(desk, who).status_code for who in PEOPLE] == [302, 302, 403, 302, 403, 403, 403]
    assert start(desk, "owner", agent="bot").status_code == 403
    assert "Say what you would like" in start(desk, "owner", text=" ").text
    key, before = uuid4(), Run.objects.count()
    assert start(desk, "owner", key=key).url == start(desk, "owner", key=key).url
    assert Run.objects.count() == before + 1


def test_an_admin_defines_an_agent_and_finds_the_event_address(desk, define):
    admin = desk.browser("admin")
    typed = {name: yaml_text.dumps(WATCHER[name]) for name in ("triggers", "reads", "signals", "playbook")}
    blank = admin.get("/admin/agents/new").context["form"]
    form = {"name": "watcher", "charter": ["order.tag"], "tenant": "acme", "seen": blank.initial["seen"]} | typed

    refused = admin.post("/admin/agents/new", form | {"signals": "stall: {subject: world.lst}"})
    assert refused.context["form"].errors["signals"] == ['stall.subject: there is no read "lst"; did you mean "list"?']
    assert admin.post("/admin/agents/new", form).status_code == 302
    assert len(proposed_by(run_now(desk, "watcher"))) == 2

    saved, revision = admin.get("/admin/agents/edit/watcher").context["form"], desk.tenant.revision
    untouched = {field.name: field.value() for field in saved if field.value() is not None}
    assert admin.post("/admin/agents/edit/watcher", untouched).status_code == 302 and desk.tenant.revision == revision
    admin.post("/admin/agents/edit/watcher", untouched | dict.fromkeys(typed, ""))
    assert store.current(desk.tenant).routines == {}

    assert event_url(desk, "shop") in admin.get("/admin/connections/edit/shop").text


def test_an_auditor_sees_a_runs_evidence_as_its_approver_did(desk, define):
    define()
    decision = proposed_by(run_now(desk, "watcher"))[0]
    cited = "The order ID order-1 Late Yes Source: a run of watcher. Fetched just now."
    assert cited in read(desk, "lead", decision).text

    desk.answer(decision, "reject")

    assert cited in look(desk, decision.id).text
