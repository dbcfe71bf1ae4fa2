"""Makes a restored install safe to start."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone

from decisions.restoring.quarantine import impose
from inbox.models import Bookmark, Delivery, NotificationPreferences
from inbox.models.insights import TallyPlace
from inbox.notifications.following import Gap
from org import tokens
from org.models import Tenant
from receipts.models import ChainHead
from receipts.verifier.format import timestamp
from receipts.verifier.kept import statements_at
from receipts.verifier.lines import Uncheckable
from receipts.verifier.signing import Statement

MAY_HAVE_GONE = "Sayso was restored from a backup, and may have sent this already."


class Aftermath(NamedTuple):
    slug: str
    open_decisions: int
    suspended_tokens: int
    lost_receipts: int  # as far as the operator's folder of checkpoints shows


def quarantine(backed_up_at: datetime) -> list[Aftermath]:
    """In the caller's transaction."""
    Session.objects.all().delete()  # some have signed out since
    NotificationPreferences.objects.update(challenge=None)  # or a texted code would get its guesses back
    # A webhook keeps its id, by which its receiver drops a repeat.
    unsent = Delivery.objects.filter(due_at__isnull=False, posted__isnull=True).exclude(medium=Delivery.WEBHOOK)
    unsent.update(state=Delivery.State.DROPPED, detail=MAY_HAVE_GONE, due_at=None, lease=None)
    for place in (*Bookmark.objects.all(), *TallyPlace.objects.all()):
        # Another server numbers its transactions anew, and those of the old one are all over.
        place.gaps = [list(Gap(*gap)._replace(witness=0)) for gap in place.gaps]
        place.save(update_fields=["gaps"])
    return [_of_tenant(tenant, backed_up_at) for tenant in Tenant.objects.order_by("slug")]


def _of_tenant(tenant: Tenant, backed_up_at: datetime) -> Aftermath:
    length = ChainHead.objects.filter(tenant=tenant).values_list("seq", flat=True).first() or 0
    last = _last_lost_checkpoint(tenant, length, backed_up_at)
    held = impose(tenant, backed_up_at, {"lost_head": {"seq": last.head.seq, "hash": last.head.hash} if last else None})
    suspended = tokens.suspend_all(tenant, now=timezone.now())
    return Aftermath(tenant.slug, held, suspended, last.head.seq - length if last else 0)


def _last_lost_checkpoint(tenant: Tenant, length: int, backed_up_at: datetime) -> Statement | None:
    if not settings.SAYSO_CHECKPOINT_FOLDER:
        return None
    found: list[Statement] = []
    for file in Path(settings.SAYSO_CHECKPOINT_FOLDER, tenant.slug).glob("*.jsonl"):
        with suppress(OSError, Uncheckable):  # a file that can't be read must not stop a restore
            found += statements_at(file) if file.name > f"{length + 1:012}" else ()
    since = timestamp(backed_up_at)
    lost = (each for each in found if each.tenant_id == str(tenant.id) and each.signed_at > since)
    return max((each for each in lost if each.head.seq > length), key=lambda each: each.signed_at, default=None)
