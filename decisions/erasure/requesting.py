"""An erasure starts as a preview, and goes ahead only once that has been confirmed."""

from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from django.db import transaction

from decisions.erasure import legal_holds, steps
from decisions.erasure.changes import Obstacle
from decisions.erasure.whom import Whom
from decisions.models import Erasure
from decisions.refusals import Refusal, TooLate
from org.models import Person, Tenant

State = Erasure.State
UNCONFIRMED = (State.COUNTING, State.PREVIEWED)
MOST_UNFINISHED = 20


@transaction.atomic
def preview(tenant: Tenant, whom: Whom, *, by: Person | None, now: datetime) -> Erasure:
    """It replaces an earlier preview of the same person, which would itself keep their values."""
    legal_holds.lock(tenant.id)
    unfinished = Erasure.objects.filter(tenant=tenant, days=None).exclude(state=State.DONE)
    for job in unfinished:
        if legal_holds.is_same(Whom(**job.whom), whom):
            if job.state == State.ERASING:
                return job
            job.delete()
    if unfinished.all().count() >= MOST_UNFINISHED:
        raise Refusal(f"There are {MOST_UNFINISHED} unfinished erasures. Confirm or discard some first.")
    return Erasure.objects.create(
        tenant=tenant, whom=asdict(whom), by=by, state=State.COUNTING, started_at=now, due_at=now
    )


def obstacles(job: Erasure) -> list[Obstacle]:
    found = [Obstacle(*each) for each in job.obstacles]
    return [*steps.stopping(job), *found] if job.state in UNCONFIRMED else found


@transaction.atomic
def confirm(tenant: Tenant, job_id: UUID, typed: str, *, by: Person | None, now: datetime) -> None:
    legal_holds.lock(tenant.id)
    job = Erasure.objects.filter(tenant=tenant, pk=job_id, state=State.PREVIEWED).first()
    if job is None:
        raise TooLate("That preview is not waiting to be confirmed.")
    if obstacles(job):
        raise TooLate("Nothing was erased, since something has to be settled first.")
    if typed.strip().casefold() != (expected := job.whom["identifiers"][0]).casefold():
        raise Refusal(f"Nothing was erased. To go ahead, type {expected} exactly.")
    job.state, job.by, job.counts, job.started_at, job.due_at = State.ERASING, by, {}, now, now
    job.save()


@transaction.atomic
def discard(tenant: Tenant, job_id: UUID) -> None:
    legal_holds.lock(tenant.id)
    if not Erasure.objects.filter(tenant=tenant, pk=job_id, state__in=UNCONFIRMED).delete()[0]:
        raise TooLate("It has been confirmed, so it can no longer be discarded.")
