from django.utils import timezone

from decisions import access
from inbox.accounts import freshness
from inbox.admin.views import erasure as views
from org.models import Login
from tests.admin.pages import Admin
from tests.erasure.conftest import JANE, erase, janes_order
from tests.privacy.staff import make_tags_personal
from tests.support.desk import SURE, fresh


def test_an_admin_previews_holds_confirms_and_erases(desk, monkeypatch):
    monkeypatch.setattr(views, "PATIENCE_S", 600)
    _, refund = desk.refund(order=janes_order(desk))
    admin = Admin(desk.person("admin"))
    start = admin.open("/admin/erasure")
    assert "could match other people" in start.press("Preview", identifiers="jane").error("identifiers")
    assert "still a member" in start.press("Preview", identifiers=desk.email("lead")).text

    preview = start.press("Preview", identifiers=JANE)
    assert (f"/decisions/{refund.id}" in preview.html, preview.offers("Erase for good")) == (True, False)
    desk.answer(refund)
    admin.open("/admin/erasure/holds/new").press("Place the hold", identifiers=JANE, reason="She is suing.")
    preview = preview.press("Check again")
    assert ("legal hold stops" in preview.text, preview.offers("Erase for good")) == (True, False)
    release = admin.open("/admin/erasure").html.partition('">Place a hold')[2].split('href="')[1]
    admin.open(release.partition('"')[0]).press("Release the hold", reason="Settled.")

    preview = admin.open(preview.path)
    assert 'Decisions</th><td data-label="Erased">1<' in preview.html
    assert preview.press("Erase for good", typed=JANE).path != preview.path  # to confirm who they are
    monkeypatch.setattr(freshness, "signed_in_at", lambda request: timezone.now())
    assert "Nothing was erased" in preview.press("Erase for good", typed="yes").text
    assert fresh(refund).erased_at is None
    done = preview.press("Erase for good", typed=JANE)
    assert ("Finished" in done.text, JANE in done.html) == (True, False)

    lead = desk.browser("lead")
    for page in ("/decisions/{}", "/inbox/{}", "/decisions/{}/edit"):
        assert "Its details were erased" in lead.get(page.format(refund.id)).text
    assert lead.post(f"/decisions/{refund.id}", {"response": "undo", "digest": refund.digest}).status_code == 409
    assert desk.browser("accountant").get(f"/decisions/{refund.id}").status_code == 404
    assert desk.call("lead", "GET", f"/decisions/{refund.id}").json()["erased"]
    assert desk.call("owner", "GET", "/decisions").json()["results"][0]["params"] == {}


def test_a_login_that_another_tenant_shares_stays(desk, other_desk):
    email = desk.email("employee")
    other_desk.apply(people=[{"email": email, "name": "Employee"}])
    member, browser = desk.person("employee"), desk.browser("employee")
    desk.file["people"].pop()
    desk.apply()
    erase(email)
    member.refresh_from_db()
    assert (member.email.endswith("@erased.invalid"), member.login.is_active) == (True, False)
    assert [each.tenant.slug for each in Login.objects.get(email=email).people.all()] == ["globex"]
    assert browser.get("/requests").status_code == 200


def test_what_is_sealed_again_stays_withheld_with_its_decision(desk):
    make_tags_personal(desk, window=None)
    desk.grant("order.tag")
    alone = desk.tag(**SURE | {"intent": f"They were curt to {JANE}."})[1]
    erase(JANE)

    restated = [access.receipts(desk.person(who)).filter(kind="restatement").exists() for who in ("auditor", "admin")]
    assert (alone.state, restated) == ("verified", [True, False])
    assert "Restatement" not in desk.browser("auditor").get(f"/decisions/{alone.id}").text
