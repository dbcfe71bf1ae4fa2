"""The one-time link that gives an empty install its first tenant and owner.

The link is signed, not stored, so every process honours it. The first tenant ends it, however that is made.
"""

from datetime import timedelta

from django.conf import settings
from django.core.signing import BadSignature, TimestampSigner
from django.db import connection, transaction

from org.members import login_for
from org.models import Person, Role, Tenant

LINK_LIFE = timedelta(hours=24)


class AlreadySetUp(Exception):
    """The install has a tenant, so nobody can become its first owner."""


def link() -> str | None:
    """The address of the set-up page, or None once a tenant exists."""
    if Tenant.objects.exists():
        return None
    return f"{settings.SAYSO_URL}/setup/{_signer().sign('owner')}"


def accepts(key: str) -> bool:
    try:
        _signer().unsign(key, max_age=LINK_LIFE)
    except BadSignature:
        return False
    return not Tenant.objects.exists()


def create(tenant: Tenant, *, name: str, email: str, password: str) -> Person:
    """Save the install's first tenant with its owner, or raise AlreadySetUp and change nothing."""
    with transaction.atomic():
        _lock_out_other_tenants()
        if Tenant.objects.exists():
            raise AlreadySetUp
        (login,) = login_for([email]).values()
        login.set_password(password)
        login.save(update_fields=["password"])
        tenant.save(force_insert=True)
        return tenant.people.create(login=login, email=login.email, name=name, roles=[Role.OWNER])


def _lock_out_other_tenants() -> None:
    # There is no row to lock yet. A table lock also waits for `sayso apply`, as an advisory one would not.
    with connection.cursor() as cursor:
        cursor.execute(f"LOCK TABLE {Tenant._meta.db_table} IN SHARE ROW EXCLUSIVE MODE")


def _signer() -> TimestampSigner:
    # A terminal's link detection stops at the default colon.
    return TimestampSigner(salt="org.first_owner", sep=".")
