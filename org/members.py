"""The logins behind a tenant's people."""

from collections.abc import Iterable

from django.contrib.auth.hashers import make_password

from org.models import Login


def login_for(emails: Iterable[str]) -> dict[str, Login]:
    """Each email's login, keyed by the email in lower case. A missing one is made, with no password."""
    wanted = {email.lower() for email in emails}
    logins = Login.objects.in_bulk(wanted, field_name="email")
    # Sorted, so that two tenants adding the same people at once can't deadlock.
    missing = sorted(wanted - logins.keys())
    if missing:
        fresh = [Login(email=email, password=make_password(None)) for email in missing]
        Login.objects.bulk_create(fresh, ignore_conflicts=True)
        logins |= Login.objects.in_bulk(missing, field_name="email")
    return logins
