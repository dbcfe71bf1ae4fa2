"""Sends each destination the newest checkpoint, which covers all before it. A failure is tried again without end."""

import logging
from datetime import datetime

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from connectors.interface import Outcome, Written
from connectors.vault import SecretsUnreadable
from decisions.logs import without_message
from inbox.audit import carriers
from inbox.notifications.outbox import FIRST_RETRY, LEASE, LONGEST_RETRY
from receipts import keys
from receipts.canonical import digest
from receipts.models import Checkpoint, Destination, Handover

OWN_FAULT = "Sayso could not send it. The operator’s log has the cause."

log = logging.getLogger(__name__)


def due(now: datetime) -> QuerySet[Destination]:
    newest = Checkpoint.objects.filter(tenant=OuterRef("tenant")).order_by("-seq").values("hash")[:1]
    handed = Exists(Handover.objects.filter(tenant=OuterRef("tenant"), signed_at__gt=OuterRef("sent_at")))
    ready = Destination.objects.filter(due_at__lte=now).alias(newest=Subquery(newest)).filter(newest__isnull=False)
    return (ready.exclude(sent=Subquery(newest)) | ready.filter(handed)).select_related("tenant").order_by("due_at")


def send(destination: Destination) -> None:
    now, row = timezone.now(), Destination.objects.filter(pk=destination.pk)
    # If this worker dies, the lease runs out and another sends it. A second copy does no harm.
    if not row.filter(due_at=destination.due_at).update(due_at=now + LEASE):
        return
    checkpoint = Checkpoint.objects.filter(tenant=destination.tenant_id).latest("seq")
    written = _carry(destination, checkpoint, now)
    if written.outcome in (Outcome.APPLIED, Outcome.PENDING):
        sent = {"sent": checkpoint.hash, "sent_seq": checkpoint.seq, "sent_at": now}
        row.update(**sent, due_at=now + destination.every, failures=0, detail="")
        return
    log.warning(
        "A checkpoint of %s was not sent by %s: %s", destination.tenant.slug, destination.medium, written.detail
    )
    wait = max(min(FIRST_RETRY * 2 ** min(destination.failures, 10), LONGEST_RETRY), written.retry_after or FIRST_RETRY)
    row.update(due_at=timezone.now() + wait, failures=destination.failures + 1, detail=written.detail)


def _carry(destination: Destination, checkpoint: Checkpoint, now: datetime) -> Written:
    lines = [*keys.handovers(destination.tenant_id), checkpoint.text]
    try:
        return carriers.carry(destination, checkpoint.seq, lines, digest(lines)[:32], now)
    except (ImproperlyConfigured, SecretsUnreadable) as error:
        return Written(Outcome.NOT_APPLIED, str(error))
    except Exception as error:
        log.error("A checkpoint could not be sent to destination %s. %s", destination.pk, without_message(error))
        return Written(Outcome.UNKNOWN, OWN_FAULT)
