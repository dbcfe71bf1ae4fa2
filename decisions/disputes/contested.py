"""What someone may yet have to judge a dispute by, so that retention leaves it."""

from contextlib import suppress
from datetime import datetime
from uuid import UUID

from django.db.models import Q

from decisions.disputes.actions import TIME_TO_APPEAL
from decisions.disputes.effects import facts_of
from decisions.models import Dispute


def ids(tenant_id: UUID, now: datetime) -> set[UUID]:
    """Of each disputed action or fact, what was noted from the action, and the decisions that the fact came from."""
    may_be_appealed = Q(state=Dispute.State.STANDS, appealed=False, closed_at__gt=now - TIME_TO_APPEAL)
    live = Dispute.objects.filter(Q(state=Dispute.State.OPEN) | may_be_appealed, tenant=tenant_id)
    found = set()
    for dispute in live.select_related("person"):
        of_facts = facts_of(dispute).values_list("id", "key", "source")
        for name in (dispute.decision_id, *(each for fact in of_facts for each in fact)):
            with suppress(ValueError):  # a source may be words
                found.add(UUID(str(name)))
    return found
