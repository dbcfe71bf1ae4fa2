from datetime import timedelta
from io import StringIO
from urllib.parse import urlsplit

import pytest
import time_machine
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains

from org.models import Login
from tests.org.people import PASSWORD, make_person, make_tenant

DEAD = "This link no longer works"


@pytest.fixture(autouse=True)
def bob(db):
    return make_person(make_tenant(), "bob@acme.test")


def invite(tenant="acme", email="Bob@acme.test"):
    out = StringIO()
    call_command("invite", tenant, email, stdout=out, stderr=StringIO())
    (link,) = out.getvalue().splitlines()
    return link


def visit(client, link):
    return client.get(urlsplit(link).path, follow=True)


def accept(client, link, password=PASSWORD):
    form_address = visit(client, link).request["PATH_INFO"]
    return client.post(form_address, {"password1": password, "password2": password})


def test_the_link_sets_a_password_and_signs_in(client, bob, settings):
    link = invite()

    assert link.startswith(f"{settings.SAYSO_URL}/invite/")
    assert accept(client, link).url == "/"
    assert get_user(client) == bob.login
    assert Login.objects.get().check_password(PASSWORD)


def test_using_a_link_ends_it_and_every_other(client):
    earlier, link = invite(), invite()

    accept(client, link)

    assertContains(accept(Client(), link, "somebody else's choice"), DEAD)
    assertContains(visit(Client(), earlier), DEAD)
    assert Login.objects.get().check_password(PASSWORD)


def test_a_chat_apps_preview_does_not_use_the_link_up(client):
    link = invite()

    visit(Client(), link)

    assert accept(client, link).url == "/"


@pytest.mark.parametrize(("hours", "text"), [(71, "Set your password"), (73, DEAD)])
def test_the_link_lasts_three_days(client, hours, text):
    link = invite()

    with time_machine.travel(timezone.now() + timedelta(hours=hours)):
        assertContains(visit(client, link), text)


@pytest.mark.parametrize("path", ["/invite/1-x", "/invite/zzzzzzzzzzzzz-a-b", "/invite/1-set-password"])
def test_a_mangled_link_is_refused(client, path):
    assertContains(client.get(path), DEAD)


def test_a_weak_password_is_refused(client):
    assertContains(accept(client, invite(), "password1234"), "too common")
    assert not Login.objects.get().has_usable_password()


def test_a_link_does_not_revive_a_deactivated_login(client):
    link = invite()
    Login.objects.update(is_active=False)

    assertContains(accept(client, link), "Your login is deactivated", status_code=403)
    assert "_auth_user_id" not in client.session


def test_only_a_person_of_that_tenant_is_invited():
    make_tenant("globex")

    with pytest.raises(CommandError, match="globex has no person"):
        invite("globex")
