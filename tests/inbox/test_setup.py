from urllib.parse import urlsplit

import pytest
from django.contrib.auth import get_user
from django.test import Client
from pytest_django.asserts import assertContains

from org import first_owner
from org.models import Login, Person, Tenant
from tests.org.people import PASSWORD, make_tenant

ANSWERS = {
    "organisation": "Acme Ltd",
    "slug": "acme",
    "timezone": "Europe/London",
    "currency": "GBP",
    "name": "Ada",
    "email": "Ada.Lovelace@Acme.test",
    "password": PASSWORD,
    "password_again": PASSWORD,
}


@pytest.fixture
def link(db):
    return urlsplit(first_owner.link()).path


def test_set_up_makes_a_tenant_and_signs_its_owner_in(client, link):
    assert client.post(link, ANSWERS).url == "/"

    owner = Person.objects.get()
    assert (owner.name, owner.email, owner.roles) == ("Ada", "ada.lovelace@acme.test", ["owner"])
    assert Tenant.objects.values_list("name", "slug", "timezone", "currency").get() == (
        "Acme Ltd",
        "acme",
        "Europe/London",
        "GBP",
    )
    assert get_user(client) == owner.login
    assert owner.login.check_password(PASSWORD)


def test_the_link_works_once(client, link):
    client.post(link, ANSWERS)

    again = Client().post(link, ANSWERS | {"slug": "second"})

    assertContains(again, "This link no longer works", status_code=410)
    assert Tenant.objects.count() == 1


def test_losing_the_race_signs_nobody_in(client, link, monkeypatch):
    monkeypatch.setattr(first_owner, "accepts", lambda key: bool(make_tenant("winner")))

    assert client.post(link, ANSWERS).status_code == 410
    assert not Login.objects.exists()


@pytest.mark.parametrize("key", ["owner", "owner.1.x", "%00", "é.é.é"])
def test_a_made_up_link_creates_nothing(client, db, key):
    assert client.post(f"/setup/{key}", ANSWERS).status_code == 410
    assert not Tenant.objects.exists()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("organisation", " "),
        ("organisation", "x" * 201),
        ("slug", "Acme Ltd"),
        ("timezone", "Mars/Olympus"),
        ("currency", "XAU"),
        ("name", "A\x00da"),
        ("name", "A\u202eda"),
        ("email", "ada"),
        ("password", "too short"),
        ("password", "password1234"),
        ("password", "839201748392017"),
        ("password", "ada.lovelace@acme"),
        ("password_again", "something else entirely"),
    ],
)
def test_a_bad_answer_is_marked_and_creates_nothing(client, link, field, value):
    response = client.post(link, ANSWERS | {field: value})

    assert list(response.context["form"].errors) == [field]
    assertContains(response, f'id="id_{field}_error"')
    assert not Tenant.objects.exists()
