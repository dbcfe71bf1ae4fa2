"""Who answers a dispute, and who may read it."""

from django.db.models import Q, QuerySet

from decisions import access
from decisions.models import Decision, Dispute
from decisions.states import UNCLAIMED, State
from org.models import Person, Role


def visible(person: Person) -> QuerySet[Dispute]:
    return Dispute.objects.filter(Q(person=person) | Q(resolver=person), tenant=person.tenant_id)


def actions_about(person: Person) -> QuerySet[Decision]:
    """What has gone out or has closed. A proposal that still waits is not yet an action."""
    unsent = Q(state__in=UNCLAIMED) | Q(state=State.FAILED_SAFE, uncertain=False)
    return access.about(person).exclude(unsent)


def first_resolver(person: Person) -> Person | None:
    manager = _others(person).filter(id=person.manager_id).first() if person.manager_id else None
    return manager or next_resolver(person, after=None)


def next_resolver(person: Person, *, after: Person | None) -> Person | None:
    """An owner, or an admin if there is none. It is the one who had it only if nobody else has that role."""
    for role in (Role.OWNER, Role.ADMIN):
        if holders := list(_others(person).filter(roles__contains=[role]).order_by("email")):
            return next((each for each in holders if each != after), holders[0])
    return after if after and after.active else None


def _others(person: Person) -> QuerySet[Person]:
    return Person.objects.filter(tenant=person.tenant_id, active=True).exclude(id=person.id)
