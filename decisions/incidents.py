"""An owner lets the install's operators read some receipts in full, for a while. Each reading is logged first."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from decisions import looking
from decisions.models import Decision, Incident
from decisions.refusals import NotAllowed, Refusal, TooLate
from org.access import Permission, may
from org.models import Person
from receipts.chain import Entry, Personal, seal
from receipts.models import Receipt
from receipts.reading import opened

OPENED, ENDED, READ = "incident_opened", "incident_ended", "operator_look"
LONGEST = timedelta(days=3)
WIDEST_PERIOD = timedelta(days=32)  # a month, with room for a change of the clocks
WHY = "read a receipt about you in full, under an incident that an owner opened"


@dataclass(frozen=True)
class Scope:
    decisions: list[UUID] = field(default_factory=list)
    case: str = ""
    subject: str = ""
    sealed_from: datetime | None = None
    sealed_before: datetime | None = None

    @property
    def is_bounded(self) -> bool:
        start, end = self.sealed_from, self.sealed_before
        return bool(self.decisions or self.case or self.subject or (start and end and end - start <= WIDEST_PERIOD))


@transaction.atomic
def open_one(person: Person, reason: str, scope: Scope, lasts: timedelta, now: datetime) -> Incident:
    _must_admit(person)
    if not scope.is_bounded:
        raise Refusal("Name some decisions, a case or a person, or else a period of up to a month.")
    if lasts > LONGEST:
        raise Refusal(f"An incident lasts {LONGEST.days} days at most.")
    known = Decision.objects.filter(tenant=person.tenant_id, id__in=scope.decisions).values_list("id", flat=True)
    if unknown := set(scope.decisions) - set(known):
        raise Refusal(f"There is no decision {min(unknown)}.")
    granted = {"granted_by": person, "granted_at": now, "expires_at": now + lasts}
    incident = Incident.objects.create(tenant=person.tenant, reason=reason, **granted, **asdict(scope))
    about = (f"person:{scope.subject}",) if scope.subject else ()
    terms = {
        "expires_at": incident.expires_at.isoformat(),
        "decisions": list(map(str, scope.decisions)),
        "period": [each and each.isoformat() for each in (scope.sealed_from, scope.sealed_before)],
        "details": Personal({"reason": reason, "case": scope.case, "subject": scope.subject}, about),
    }
    _record(incident, OPENED, terms | {"person": str(person.id)}, now)
    return incident


@transaction.atomic
def end(person: Person, incident_id: UUID, now: datetime) -> None:
    _must_admit(person)
    incident = _locked(person.tenant_id, incident_id)
    if not (incident and incident.is_open(now)):
        raise TooLate("That incident is not open.")
    incident.ended_by, incident.ended_at = person, now
    incident.save(update_fields=["ended_by", "ended_at"])
    _record(incident, ENDED, {"person": str(person.id)}, now)


def covered_by(incident: Incident) -> QuerySet[Receipt]:
    scope = Scope(**{name: getattr(incident, name) for name in Scope.__dataclass_fields__})
    receipts = Receipt.objects.filter(tenant=incident.tenant_id)
    if not scope.is_bounded:  # what bounded it has been erased
        return receipts.none()
    if named := _given(id__in=scope.decisions, case=scope.case, subject=scope.subject):
        receipts = receipts.filter(ref__in=Decision.objects.filter(tenant=incident.tenant_id, **named).values("id"))
    return receipts.filter(**_given(sealed_at__gte=scope.sealed_from, sealed_at__lt=scope.sealed_before))


@transaction.atomic
def read(
    operator: looking.Operator, incident_id: UUID, wanted: Sequence[UUID], most: int, now: datetime
) -> list[tuple[Receipt, dict[str, Any]]]:
    """The receipts wanted, or else the newest that it covers, each with its values. All or nothing."""
    incident = _locked(operator.tenant.id, incident_id)
    if not (incident and incident.is_open(now)):
        raise NotAllowed("No such incident is open. An owner opens one at /audit/incidents.")
    covered = covered_by(incident).order_by("-seq").prefetch_related("disclosures")
    found = list(covered.filter(id__in=wanted) if wanted else covered[:most])
    if outside := set(wanted) - {each.id for each in found}:
        raise NotAllowed(f"The incident does not cover receipt {min(outside)}.")
    if found:
        _record(incident, READ, {"operator": operator.name, "receipt_seqs": sorted(each.seq for each in found)}, now)
    for receipt in found:
        looking.note_receipt(operator, receipt, WHY, incident)
    return [(each, opened(each)) for each in found]


def _must_admit(person: Person) -> None:
    if not may(person, Permission.ADMIT_OPERATORS):
        raise NotAllowed("Only an owner opens or ends an incident.")


def _locked(tenant_id: UUID, incident_id: UUID) -> Incident | None:
    return Incident.objects.select_for_update().filter(tenant=tenant_id, id=incident_id).first()


def _given(**conditions: Any) -> dict[str, Any]:
    return {name: value for name, value in conditions.items() if value}


def _record(incident: Incident, kind: str, body: dict[str, Any], now: datetime) -> None:
    seal([Entry(incident.tenant_id, kind, body | {"incident": str(incident.id)}, ref=incident.id)], now=now)
