"""Links that let a person set a password.

Whoever holds one can take the login over, in every tenant that it is in or later joins. So only the operator
ever sees one. An admin can have one mailed to the login's own address, and only while the login is unused.
"""

from datetime import datetime

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import QuerySet
from django.urls import reverse

from inbox.accounts import mail
from inbox.models import Invitation
from org.models import Login, Person, Tenant

LIFE_HOURS = settings.PASSWORD_RESET_TIMEOUT // 3600


def link(login: Login) -> str:
    """Good for LIFE_HOURS, and dead once the login's password changes, it signs in or Sayso is restored."""
    parts = {"uidb36": user_pk_to_url_str(login), "key": default_token_generator.make_token(login)}
    return settings.SAYSO_URL + reverse("account_reset_password_from_key", kwargs=parts)


def newcomers(tenant: Tenant) -> QuerySet[Person]:
    """Members whose login has never been used."""
    unused = {"login__last_login": None, "login__password__startswith": UNUSABLE_PASSWORD_PREFIX}
    people = tenant.people.filter(active=True, login__is_active=True, **unused)
    return people.select_related("login", "invitation").order_by("name", "email")


def send(newcomer: Person, *, actor: Person, now: datetime) -> None:
    context = {"actor": actor, "link": link(newcomer.login), "hours": LIFE_HOURS}
    mail.send("account/email/invitation", newcomer.login.email, context)
    Invitation.objects.update_or_create(person=newcomer, defaults={"sent_by": actor, "sent_at": now})
