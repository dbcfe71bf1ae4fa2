"""The worker's part: it carries erasures on, starts retention each day, and drops the guards that have lapsed."""

import logging
import threading
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from decisions import history, veils
from decisions.erasure import legal_holds, steps
from decisions.erasure.changes import Obstacle
from decisions.erasure.places import Catalogue
from decisions.logs import without_message
from decisions.meters import lock_meters
from decisions.models import Charge, Decision, Erasure, Meter, RaisedSignal, Undelivered
from org.models import Tenant

State = Erasure.State
# Also the time that a new period leaves for second thoughts.
RETENTION_EVERY = timedelta(days=1)
PATIENCE_S = 4
FAULT = "Sayso met a fault, which is in the operator's log. It keeps trying."

log = logging.getLogger(__name__)
_running = threading.Lock()


def run(catalogue: Catalogue) -> None:
    if not _running.acquire(blocking=False):
        return
    try:
        now = timezone.now()
        _schedule_retention(now)
        for job in Erasure.objects.filter(due_at__lte=now).order_by("due_at"):
            try:
                _attend(job, catalogue, now)
            except Exception as error:
                log.error("Erasure %s failed at a step. %s", job.id, without_message(error))
                Erasure.objects.filter(pk=job.pk).update(due_at=now + steps.TRY_AGAIN, obstacles=[[*Obstacle(FAULT)]])
    finally:
        _running.release()


def _attend(job: Erasure, catalogue: Catalogue, now: datetime) -> None:
    as_it_was = Erasure.objects.filter(pk=job.pk, state=job.state)
    if job.state == State.PREVIEWED:
        as_it_was.delete()
    elif job.state == State.DONE:
        _tidy(job.tenant, now)
        as_it_was.update(due_at=now + steps.TIDY_EVERY)
    else:
        as_it_was.filter(state=State.SCHEDULED).update(state=State.ERASING, started_at=now)
        steps.work(job.id, catalogue, patience_s=PATIENCE_S)


def _schedule_retention(now: datetime) -> None:
    passes = Erasure.objects.filter(days__isnull=False)
    unfinished = passes.exclude(state=State.DONE)
    outdated = unfinished.filter(Q(tenant__retention_days=None) | ~Q(days=F("tenant__retention_days")))
    waiting = Tenant.objects.filter(~Exists(unfinished.filter(tenant=OuterRef("pk"))), retention_days__isnull=False)
    for tenant_id in {*outdated.values_list("tenant", flat=True), *waiting.values_list("pk", flat=True)}:
        with transaction.atomic():
            legal_holds.lock(tenant_id)
            outdated.filter(tenant=tenant_id, state=State.SCHEDULED).delete()
            outdated.filter(tenant=tenant_id).update(state=State.DONE, finished_at=now, obstacles=[])
            passes.filter(tenant=tenant_id, state=State.DONE, counts={}, due_at=None).delete()
            if tenant := waiting.filter(pk=tenant_id).first():
                when = {"started_at": now, "due_at": now + RETENTION_EVERY}
                Erasure.objects.create(tenant=tenant, days=tenant.retention_days, state=State.SCHEDULED, **when)


@transaction.atomic
def _tidy(tenant: Tenant, now: datetime) -> None:
    since = now - history.MEMORY
    old = Decision.objects.filter(tenant=tenant, closed_at__lt=since).exclude(overruled_at__gte=since)
    veiled = old.filter(Q(erased_at__isnull=False) | Q(struck_at__isnull=False), repeat_hash__startswith=veils.MARK)
    veiled.filter(target__startswith=veils.MARK).update(target="")
    veiled.update(repeat_hash="", fingerprint="")
    Undelivered.objects.filter(decision__in=old, fingerprint__startswith=veils.MARK).delete()
    lapsed = RaisedSignal.objects.filter(run__tenant=tenant, key__startswith=veils.MARK, quiet_until__lt=now)
    lapsed.update(key="")

    lock_meters({tenant.id})
    live = Charge.objects.filter(Q(expires_at__gt=now) | Q(decision__isnull=False, decision__closed_at=None))
    personal = Meter.objects.filter(key__startswith=f"{tenant.id}/", key__regex="/[0-9a-f]{32}$")
    idle = personal.exclude(Exists(live.filter(meter=OuterRef("key"))))
    Charge.objects.filter(meter__in=idle.values("key")).delete()
    idle.delete()
