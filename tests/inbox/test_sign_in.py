import pytest
from django.contrib.auth import get_user
from django.test import Client
from pytest_django.asserts import assertContains

from org.models import Login
from tests.org.people import PASSWORD, make_person

pytestmark = pytest.mark.usefixtures("ada")
NEW_PASSWORD = "violet anchor soup four"


def sign_in(client, email="ada@acme.test", password=PASSWORD, **more):
    return client.post("/login", {"login": email, "password": password} | more)


def change_password(client, old, new):
    return client.post("/password", {"oldpassword": old, "password1": new, "password2": new})


def test_the_email_may_be_in_any_case(client, ada):
    assert sign_in(client, "Ada@ACME.test").url == "/"
    assert get_user(client) == ada.login


@pytest.mark.parametrize("email", ["ada@acme.test", "nobody@acme.test", "uninvited@acme.test"])
def test_a_refusal_does_not_tell_who_has_a_login(client, ada, email):
    make_person(ada.tenant, "uninvited@acme.test")

    assertContains(sign_in(client, email, "not the password"), "That email and password don’t match")
    assert get_user(client).is_anonymous


def test_five_failures_lock_an_email_for_a_while(client):
    for _ in range(5):
        sign_in(client, password="not the password")

    assertContains(sign_in(client, "ADA@acme.test"), "Too many failed attempts")
    assert get_user(client).is_anonymous


def test_a_flood_from_one_address_gets_a_styled_refusal(client):
    for _ in range(30):
        client.post("/login")

    assertContains(sign_in(client), "Wait a minute", status_code=429)


@pytest.mark.parametrize(("proxies", "neighbour"), [(0, 429), (1, 200)])
def test_only_a_proxy_that_the_operator_counts_can_name_the_address(client, settings, proxies, neighbour):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies

    def status(forwarded_for):
        return client.post("/login", headers={"X-Forwarded-For": forwarded_for}).status_code

    assert [status(f"192.0.2.{made_up}, 203.0.113.1") for made_up in range(31)][-2:] == [200, 429]
    assert status("203.0.113.2") == neighbour


def test_a_deactivated_login_is_told_so(client):
    Login.objects.update(is_active=False)

    assertContains(sign_in(client), "Your login is deactivated", status_code=403)
    assert "_auth_user_id" not in client.session


@pytest.mark.parametrize(("wanted", "reached"), [("/password", "/password"), ("https://elsewhere.test/", "/")])
def test_sign_in_returns_only_to_our_own_pages(client, wanted, reached):
    assert sign_in(client, next=wanted).url == reached


@pytest.mark.parametrize("path", ["/signup", "/accounts/signup/", "/accounts/email/", "/password/reset/"])
def test_there_is_no_sign_up_or_email_management(client, path):
    assert client.get(path).status_code == 404


def test_only_a_post_signs_out(client):
    sign_in(client)

    client.get("/logout")
    assert get_user(client).is_authenticated

    assert client.post("/logout").url == "/login"
    assert get_user(client).is_anonymous


def test_changing_the_password_signs_other_devices_out(client):
    phone = Client()
    sign_in(client)
    sign_in(phone)

    assert change_password(client, PASSWORD, NEW_PASSWORD).url == "/settings/security"

    assert Login.objects.get().check_password(NEW_PASSWORD)
    assert get_user(client).is_authenticated
    assert get_user(phone).is_anonymous


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [("a wrong guess", NEW_PASSWORD, "not your current password"), (PASSWORD, "short one", "too short")],
)
def test_a_bad_change_keeps_the_old_password(client, old, new, complaint):
    sign_in(client)

    assertContains(change_password(client, old, new), complaint)
    assert Login.objects.get().check_password(PASSWORD)


def test_someone_with_no_password_cannot_set_one_without_an_invitation(other_desk):
    browser = other_desk.browser("employee")

    page = browser.post(
        "/password", {"password1": "a long new password", "password2": "a long new password"}, follow=True
    )

    assert b"You have no password to change" in page.content
    assert not other_desk.person("employee").login.has_usable_password()
