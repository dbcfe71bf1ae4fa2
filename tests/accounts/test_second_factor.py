from io import StringIO
from urllib.parse import urlsplit

import pytest
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet
from django.contrib.auth import get_user
from django.core.management import call_command
from pytest_django.asserts import assertContains, assertNotContains

from inbox.accounts import invitations
from org.models import Tenant
from tests.accounts import steps
from tests.admin.pages import Admin
from tests.inbox import scenes
from tests.org.people import PASSWORD, make_person, make_tenant

APP, CODES = "/settings/security/app", "/settings/security/recovery-codes"


def set_up_app(client, address=APP):
    secret = client.get(address).context["form"].secret
    return secret, client.post(address, {"code": steps.app_code(secret)}, follow=True)


def with_second_step(code):
    client = steps.signed_in()
    client.post("/login/second-step", {"code": code})
    return client


def test_an_app_is_set_up_with_recovery_codes_and_then_asked_for(ada):
    client = steps.signed_in()
    assertContains(client.post(APP, {"code": "wrong"}), "That was not accepted")
    assert not Authenticator.objects.exists()

    secret, page = set_up_app(client)

    assert len(page.context["codes"]) == 10
    assert secret not in str(list(Authenticator.objects.values("data")))
    assert get_user(steps.signed_in()).is_anonymous
    assert get_user(with_second_step("wrong")).is_anonymous
    assert get_user(with_second_step(steps.app_code(secret))) == ada.login


def test_a_recovery_code_works_once_and_until_it_is_replaced(ada):
    _, codes = steps.give_app(ada.login)
    client = with_second_step(codes[0])

    assertContains(client.get("/settings/security"), "9 left")
    assert get_user(with_second_step(codes[0])).is_anonymous
    new_codes = client.post(CODES, follow=True).context["codes"]
    assert get_user(with_second_step(codes[1])).is_anonymous
    assert get_user(with_second_step(new_codes[1])) == ada.login


def test_removing_the_last_factor_takes_the_recovery_codes_too(ada):
    client = with_second_step(steps.app_code(steps.give_app(ada.login)[0]))
    address = f"/settings/security/{Authenticator.objects.get(type='totp').pk}/remove"

    assertContains(client.get(address), "your only second factor")
    assert Authenticator.objects.count() == 2
    client.post(address)
    assert not Authenticator.objects.exists()


@pytest.mark.parametrize("path", [APP, CODES, "/settings/security/passkey", "/settings/security/1/remove"])
def test_factors_change_only_just_after_the_best_proof_that_the_login_has(ada, path):
    stale, older_than_the_factor = steps.long_signed_in(ada), steps.signed_in()
    assert stale.get(path).url == f"/confirm?next={path}"

    steps.give_app(ada.login)

    assert older_than_the_factor.post(path).url == f"/confirm?next={path}"


@pytest.mark.parametrize(
    "credential",
    ["", "[]", "{}", '{"id": 1}', "\x00", pytest.param("9" * 5_000, id="long"), pytest.param("[" * 5_000, id="deep")],
)
def test_a_mangled_passkey_is_refused_everywhere(ada, client, credential):
    given, enrolling = {"credential": credential, "name": "\x00"}, steps.signed_in()
    assertContains(enrolling.post("/settings/security/passkey", given), "was not added")
    assertContains(client.post("/login/passkey", given, follow=True), "was not accepted")
    steps.give_app(ada.login)
    assertContains(steps.signed_in().post("/login/second-step", given), "was not accepted")
    assertContains(enrolling.post("/confirm", given), "was not accepted")


@pytest.mark.parametrize(("host", "offered"), [("localhost", True), ("127.0.0.1", False), ("[::1]", False)])
def test_passkeys_are_offered_only_where_a_browser_allows_them(client, db, host, offered):
    assert ("Use a passkey" in client.get("/login", HTTP_HOST=host).text) == offered


def test_an_invitation_link_does_not_replace_the_second_factor(client, ada):
    steps.give_app(ada.login)
    form = client.get(urlsplit(invitations.link(ada.login)).path).url

    assert client.post(form, {"password1": PASSWORD, "password2": PASSWORD}).url == "/login/second-step"
    assert get_user(client).is_anonymous


def test_a_lost_key_is_explained(ada, settings):
    secret, _ = steps.give_app(ada.login)
    settings.SAYSO_SECRET_KEYS = [Fernet.generate_key().decode()]

    page = steps.signed_in().post("/login/second-step", {"code": steps.app_code(secret)})

    assertContains(page, "Sayso can no longer read your codes")


def test_the_operator_clears_a_lost_factor_and_the_sessions_that_used_it(ada):
    lost_phone = with_second_step(steps.app_code(steps.give_app(ada.login)[0]))
    bob = make_person(ada.tenant, "bob@acme.test")
    steps.give_app(bob.login)
    bobs, out = steps.long_signed_in(bob), StringIO()

    call_command("clear_mfa", "acme", "ada@acme.test", stdout=out)

    assert "now has no second factor" in out.getvalue()
    assert lost_phone.get("/activity").url.startswith("/login")
    assert get_user(steps.signed_in()) == ada.login
    assert get_user(bobs) == bob.login
    assert set(Authenticator.objects.values_list("user", flat=True)) == {bob.login_id}


def test_a_tenant_that_asks_for_one_leads_people_to_enrol_and_then_on(ada):
    client = steps.signed_in()
    Tenant.objects.update(require_mfa=True)

    assertContains(client.get("/activity", follow=True), f"{APP}?next=/activity")
    by_htmx = client.get("/inbox", headers={"HX-Request": "true", "HX-Current-URL": "http://testserver/status"})
    assert by_htmx["HX-Redirect"] == "/second-factor?next=/status"
    _, codes_page = set_up_app(client, f"{APP}?next=/activity")

    assert codes_page.context["next"] == "/activity"
    assert client.get("/activity").status_code == 200


def test_a_session_older_than_the_factor_must_use_it(ada):
    client = steps.signed_in()
    secret, _ = steps.give_app(ada.login)
    Tenant.objects.update(require_mfa=True)

    assert client.get("/admin", follow=True).redirect_chain[-1][0] == "/confirm?next=/admin"
    client.post("/confirm", {"code": steps.app_code(secret)})
    assert client.get("/admin").status_code == 200


def test_an_open_tenant_is_no_way_into_a_closed_one(desk):
    decision, lead = scenes.refund(desk), desk.person("lead")
    desk.switch("HALT", reason="A secret reason.")
    Tenant.objects.update(require_mfa=True)
    other = make_person(make_tenant("zenith"), lead.email, roles=["owner"])
    client = desk.browser("lead")
    assert client.get("/inbox").url.startswith("/second-factor")  # joining another has not moved them

    client.post("/tenant", {"tenant": other.tenant_id})
    assert client.get("/inbox").status_code == 200
    for path in (f"/decisions/{decision.id}", f"/decisions/{decision.id}/watch"):
        assertContains(client.get(path), "asks for a second factor", status_code=404)
    answer = {"response": "approve", "digest": decision.digest}
    assert client.post(f"/decisions/{decision.id}", answer).status_code == 404

    assertContains(client.post("/tenant", {"tenant": lead.tenant_id}, follow=True), "Switch to Zenith")
    assert client.post(f"/decisions/{decision.id}", answer).url.startswith("/second-factor")
    assert not decision.responses.exists()
    for path in ("/nowhere", "/password", "/logout"):
        page = client.get(path)
        assertNotContains(page, "secret reason", status_code=page.status_code)
        assertNotContains(page, "<nav", status_code=page.status_code)
    client.post("/tenant", {"tenant": other.tenant_id})
    assert client.get("/inbox").status_code == 200


def test_an_admin_turns_both_rules_on_and_off_in_the_form(desk):
    admin = Admin(desk.person("admin"))

    page = admin.save("/admin/organisation", reauth_above="250.00", require_mfa="on")

    assert (desk.tenant.reauth_above, desk.tenant.require_mfa) == (25_000, True)
    assert page.path == "/second-factor"
    admin.client.post("/confirm", {"code": steps.app_code(steps.give_app(desk.person("admin").login)[0])})
    admin.save("/admin/organisation", reauth_above="", require_mfa=[])
    assert (desk.tenant.reauth_above, desk.tenant.require_mfa) == (None, False)


def test_with_a_reauthentication_amount_an_old_session_cannot_use_the_admin(desk):
    admin, form = desk.browser("admin"), {"email": "new@acme.test", "name": "New", "tenant": "acme"}
    assert admin.get("/admin/people").status_code == 200

    desk.apply(tenant={"reauth_above": 100})

    replies = [admin.get("/admin/people"), admin.post("/admin/people/new", form)]
    assert [reply["Location"].partition("?")[0] for reply in replies] == ["/confirm"] * 2
    assert not desk.tenant.people.filter(email="new@acme.test").exists()
