from datetime import timedelta

from django.utils import timezone

from decisions import access
from decisions.models import Decision, Escalation
from inbox.audit import search
from tests.inbox.reading import read, submit
from tests.privacy.staff import asked_and_alone, make_tags_personal
from tests.support.desk import fresh


def test_pages_api_search_and_export_agree_on_who_sees_a_personal_decision(desk, monkeypatch):
    refund = desk.answer(desk.refund()[1])
    asked, alone = asked_and_alone(desk)
    everything = {refund, asked, alone}
    expected = {"auditor": everything, "lead": everything, "owner": {refund, asked}, "admin": {refund}}
    expected["accountant"] = set()

    for who, theirs in expected.items():
        browser = desk.browser(who)
        lists = ["/activity?q=order", "/activity.csv", *(["/audit", "/audit?q=order"] if "own" in who else [])]
        lists += ["/admin/try"] if who in ("owner", "admin") else []
        shown = {path: browser.get(path).getvalue().decode() for path in lists}
        shown["api"] = desk.call(who, "GET", "/decisions").text
        for path, text in shown.items():
            assert {each for each in everything if str(each.id) in text} == theirs, (who, path)
        assert {each for each in everything if browser.get(f"/decisions/{each.id}").status_code == 200} == theirs
        assert {
            each for each in everything if desk.call(who, "GET", f"/decisions/{each.id}").json().get("id")
        } == theirs
        assert set(access.withheld(desk.person(who))) == everything - theirs

    assert set(access.summarised(desk.person("admin"))) == everything
    assert set(access.about(desk.person("employee"))) == {asked, alone}
    read(desk, "owner", f"/audit/receipts/{alone.id}", 404)
    read(desk, "admin", f"/admin/try?decision={asked.id}", 404)
    assert "takes someone with the auditor role" in submit(desk, "owner", "/audit/export", 403).text
    export = desk.browser("auditor").post("/audit/export", {"tenant": desk.tenant.id})
    assert export.getvalue().startswith(b"PK")

    monkeypatch.setattr(search, "PAGE_SIZE", 1)
    assert f"/audit/receipts/{refund.id}" in read(desk, "admin", "/audit?q=order").links


def test_an_owner_sees_it_while_it_can_be_undone_and_an_admin_when_it_needs_repair(desk):
    make_tags_personal(desk)
    desk.grant("order.tag")
    undone, left = desk.tag()[1], desk.tag()[1]
    owner, admin = desk.person("owner"), desk.person("admin")

    assert {undone, left} <= set(access.visible(owner)) and not access.visible(admin)
    desk.answer(undone, "undo", "owner")
    Decision.objects.update(undo_until=timezone.now() - timedelta(days=1))
    assert access.find(owner, undone.id) and not access.find(owner, left.id)

    item = {"tenant": desk.tenant, "decision": fresh(left), "opened_at": timezone.now()}
    overdue = Escalation.objects.create(kind="overdue", **item)
    assert overdue in access.escalations(owner) and overdue not in access.escalations(admin)
    repair = Escalation.objects.create(kind="repair", **item)
    assert repair in access.escalations(admin) and access.find(admin, left.id)
