"""The log of who looked at what Sayso holds about a person, which that person reads on /me."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import uuid5

from django.db.models import QuerySet
from django.utils import timezone

from decisions.models import Decision, Incident, Look
from org.models import Person, Tenant
from policy import store
from receipts import bulk

EVERYONE = ""


@dataclass(frozen=True)
class Operator:
    """Whoever runs a command on the install, acting on one tenant."""

    tenant: Tenant
    name: str


def note(
    viewer: Person | Operator,
    subjects: Iterable[str],
    why: str,
    *,
    decision: Decision | None = None,
    incident: Incident | None = None,
) -> None:
    """One statement at most, and no lock. Left out: their own data, outsiders, and a repeat within the hour."""
    person = viewer if isinstance(viewer, Person) else None
    members = store.current(viewer.tenant).directory.people
    whom = {each for each in subjects if each == EVERYONE or each in members} - {person and person.email}
    now, operator = timezone.now(), "" if person else viewer.name
    same = (person and person.id, operator, why, decision and decision.id, incident and incident.id, f"{now:%F %H}")
    visit = uuid5(viewer.tenant.id, repr(same))
    seen = {"viewer": person, "operator": operator, "why": why, "decision": decision, "incident": incident}
    looks = [Look(tenant=viewer.tenant, subject=each, at=now, visit=visit, **seen) for each in sorted(whom)]
    bulk.insert(looks, keep_existing=True)


def at(person: Person) -> QuerySet[Look]:
    """Newest first. Everyone is shown the exports that may hold anyone."""
    looks = Look.objects.filter(tenant=person.tenant_id, subject__in=(person.email, EVERYONE))
    return looks.select_related("viewer").order_by("-at")
