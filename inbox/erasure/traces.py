"""Removes what sessions and Redis hold of someone."""

from django.contrib import auth
from django.contrib.sessions.models import Session

from decisions.api import recent_refusals
from decisions.erasure.whom import Whom
from inbox.admin.people_csv import uploads
from org.models import Person, Tenant


def forget(tenant: Tenant, whom: Whom) -> None:
    """Raises while Redis is away, so that the erasure waits for it."""
    uploads.discard(tenant.people.all())
    recent_refusals.discard(list(tenant.agents.values_list("id", flat=True)))
    logins = set(map(str, tenant.people.exclude(pk__in=whom.members).values_list("login", flat=True)))
    own = list(Person.objects.filter(login__people__in=whom.members).values_list("login", flat=True))
    # A login that another tenant shares stays, with its sessions.
    ending = {str(own[0])} if len(own) == 1 else set()
    for session in Session.objects.iterator():
        held = session.get_decoded()
        login = held.get(auth.SESSION_KEY)
        if login in ending or ((login is None or login in logins) and whom.is_in(held)):
            session.delete()
