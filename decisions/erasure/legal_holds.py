"""A legal hold stops erasure and retention, for one person or for the whole tenant."""

from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from django.db import transaction

from decisions.erasure.whom import Whom
from decisions.models import LegalHold
from decisions.refusals import Refusal, TooLate
from org.locks import lock_for
from org.models import Person, Tenant
from receipts.chain import Entry, Personal, seal

PLACED, RELEASED = "legal_hold_placed", "legal_hold_released"
STOPS = "A legal hold stops this. Release it first."
LONGEST_REASON = 1_000


def lock(tenant_id: UUID) -> None:
    """Each step of an erasure takes this first, so a hold is in force when placing it returns."""
    lock_for("erasure", tenant_id)


@transaction.atomic
def place(tenant: Tenant, whom: Whom | None, reason: str, *, by: Person | None, now: datetime) -> LegalHold:
    lock(tenant.id)
    hold = LegalHold.objects.create(tenant=tenant, whom=whom and asdict(whom), reason=_checked(reason), by=by, at=now)
    _seal(hold, PLACED, hold.reason, by, now)
    return hold


@transaction.atomic
def release(tenant: Tenant, hold_id: UUID, reason: str, *, by: Person | None, now: datetime) -> None:
    lock(tenant.id)
    holds = LegalHold.objects.filter(tenant=tenant, pk=hold_id)
    if (hold := holds.first()) is None:
        raise TooLate("There is no such hold. It may have been released already.")
    holds.delete()
    _seal(hold, RELEASED, _checked(reason), by, now)


def people(tenant: Tenant) -> list[Whom]:
    return [Whom(**whom) for whom in LegalHold.objects.filter(tenant=tenant).values_list("whom", flat=True) if whom]


def stops(tenant: Tenant, whom: Whom | None) -> bool:
    is_total = LegalHold.objects.filter(tenant=tenant, whom=None).exists()
    return is_total or bool(whom and any(is_same(each, whom) for each in people(tenant)))


def is_same(one: Whom, other: Whom) -> bool:
    return any(map(one.is_, other.identifiers))


def _checked(reason: str) -> str:
    if not 0 < len(reason.strip()) <= LONGEST_REASON:
        raise Refusal(f"Give a reason of up to {LONGEST_REASON:,} characters. It goes on the receipt.")
    return reason.strip()


def _seal(hold: LegalHold, kind: str, reason: str, by: Person | None, now: datetime) -> None:
    named = hold.whom["identifiers"] if hold.whom else []
    details = Personal({"whom": named, "reason": reason}, tuple(f"person:{each}" for each in named))
    body = {"hold": str(hold.id), "scope": "person" if named else "tenant", "person": by and str(by.id)}
    seal([Entry(hold.tenant_id, kind, body | {"details": details}, ref=hold.id)], now=now)
