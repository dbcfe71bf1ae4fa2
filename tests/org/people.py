"""Tenants and people for tests that need no tenant file."""

from org.members import login_for
from org.models import Tenant

PASSWORD = "plum kettle orbit nine"


def make_tenant(slug="acme", **fields):
    return Tenant.objects.create(slug=slug, **{"name": slug.title()} | fields)


def make_person(tenant, email="ada@acme.test", *, password=None, **fields):
    login = login_for([email])[email]
    if password:
        login.set_password(password)
        login.save()
    return tenant.people.create(login=login, email=email, **{"name": email.split("@")[0].title()} | fields)
