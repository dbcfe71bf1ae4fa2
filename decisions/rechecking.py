"""After a change of set-up, what waits on people is checked again at once, not when someone next opens it."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from decisions import wakeups
from decisions.models import Decision
from decisions.states import WITH_PEOPLE
from org.models import Tenant


def waiting(tenant: Tenant) -> QuerySet[Decision]:
    return Decision.objects.filter(tenant=tenant, state__in=WITH_PEOPLE, closed_at=None)


def make_due(tenant: Tenant, now: datetime) -> None:
    """Call it once the change has committed. A row that is skipped here is still checked at its claim."""
    with transaction.atomic():
        free = waiting(tenant).filter(lease=None).select_for_update(skip_locked=True, no_key=True)
        Decision.objects.filter(id__in=free.values("id")).update(next_action_at=now)
        wakeups.after_commit()
