"""Adds what Sayso itself knows a member by to what was typed."""

from collections.abc import Iterable
from dataclasses import replace

from decisions.erasure import naming
from decisions.erasure.whom import Whom
from inbox.models import Delivery, NotificationPreferences
from org.models import Tenant


def whom_of(tenant: Tenant, identifiers: Iterable[str], names: Iterable[str] = ()) -> Whom:
    whom = naming.whom_of(tenant, identifiers, names)
    phones = NotificationPreferences.objects.filter(person__in=whom.members).values_list("phone", flat=True)
    # One to which only a code was sent may be a slip of the finger, and someone else's.
    reached = Delivery.objects.filter(person__in=whom.members).exclude(purpose=Delivery.Purpose.CODE)
    more = filter(None, (*phones, *reached.values_list("address", flat=True).distinct()))
    return replace(whom, identifiers=list(dict.fromkeys((*whom.identifiers, *more))))
