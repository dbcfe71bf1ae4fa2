from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Barrier, BrokenBarrierError

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from org import first_owner
from org.members import login_for
from org.models import Login, Tenant
from tests.org.people import PASSWORD, make_tenant

pytestmark = pytest.mark.django_db


def new_key():
    return first_owner.link().rpartition("/")[2]


def create(slug):
    tenant = Tenant(slug=slug, name=slug)
    return first_owner.create(tenant, name="Ada", email=f"ada@{slug}.test", password=PASSWORD)


def test_the_link_is_at_the_public_address(settings):
    settings.SAYSO_URL = "https://sayso.example"

    assert first_owner.link().startswith("https://sayso.example/setup/")


def test_the_link_lasts_a_day():
    key = new_key()

    with time_machine.travel(timezone.now() + timedelta(hours=23)):
        assert first_owner.accepts(key)
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert not first_owner.accepts(key)


def test_another_installs_link_is_refused(settings):
    key = new_key()
    settings.SECRET_KEY = "another install"

    assert not first_owner.accepts(key)


def test_any_tenant_ends_the_link():
    key = new_key()

    make_tenant()

    assert first_owner.link() is None
    assert not first_owner.accepts(key)
    with pytest.raises(first_owner.AlreadySetUp):
        create("late")
    assert not Login.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("locked", "tenants"), [(True, 1), (False, 2)], ids=["locked", "control"])
def test_two_people_with_the_link_make_one_tenant(monkeypatch, locked, tenants):
    both_saw_no_tenant = Barrier(2, timeout=1 if locked else 30)

    def wait_for_the_other(emails):
        with suppress(BrokenBarrierError):
            both_saw_no_tenant.wait()
        return login_for(emails)

    def attempt(slug):
        with suppress(first_owner.AlreadySetUp):
            create(slug)
        connection.close()

    monkeypatch.setattr(first_owner, "login_for", wait_for_the_other)
    if not locked:
        monkeypatch.setattr(first_owner, "_lock_out_other_tenants", lambda: None)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(attempt, ["acme", "globex"]))

    assert Tenant.objects.count() == Login.objects.count() == tenants


@pytest.mark.django_db
def test_the_command_prints_the_link_only_while_there_is_no_tenant(capsys):
    call_command("first_owner")
    assert first_owner.accepts(capsys.readouterr().out.strip().rpartition("/")[2])

    Tenant.objects.create(slug="acme", name="Acme")
    with pytest.raises(CommandError, match="sayso invite"):
        call_command("first_owner")
