"""The stretch of a chain that an export holds. It starts and ends at a checkpoint."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, tzinfo
from uuid import UUID

from django.db.models import Max, Min, Q

from receipts.checkpoints import sign_checkpoint
from receipts.models import Checkpoint, Receipt
from receipts.verifier.signing import START, Head

FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2999, 12, 31)


class EmptyPeriod(Exception):
    pass


@dataclass(frozen=True)
class Span:
    tenant_id: UUID
    start: Head  # the receipt before its first
    end: Head
    is_period: bool
    chain_length: int | None = None  # when it was chosen

    @property
    def count(self) -> int:
        return self.end.seq - self.start.seq


def sealed_between(first: date | None, last: date | None, zone: tzinfo) -> Q:
    """Both days count. It fits anything with a `sealed_at`."""
    since = Q(sealed_at__gte=datetime.combine(first, time.min, zone)) if first else Q()
    return since & Q(sealed_at__lt=datetime.combine(last, time.min, zone) + timedelta(days=1)) if last else since


def signed_span(tenant_id: UUID, period: Q, *, now: datetime, through: int | None = None) -> Span:
    """Signs a checkpoint first. With an empty Q it is the whole chain. Raises CannotSign or EmptyPeriod.

    `through` is the receipt to end at, whatever the period: that of a checkpoint which someone has kept.
    """
    head = sign_checkpoint(tenant_id, now=now)
    if through and through > head.seq:
        raise EmptyPeriod(f"The chain ends at receipt {head.seq}. If {through} was ever signed, it has been cut short.")
    if not (period or through):
        return Span(tenant_id, START, head, is_period=False)
    # Ordered, so that Postgres reads the period's index and does not walk the chain from either end.
    within = Receipt.objects.filter(period, tenant_id=tenant_id).order_by("sealed_at").values("seq")[: head.seq]
    found = within.aggregate(first=Min("seq"), last=Max("seq"))
    if found["first"] is None or found["first"] > (through or head.seq):
        raise EmptyPeriod("No receipt was sealed in that period.")
    last = through or min(found["last"], head.seq)
    return replace(around(tenant_id, found["first"], last), chain_length=head.seq)


def around(tenant_id: UUID, first: int, last: int) -> Span:
    """The least span that holds these receipts. Raises DoesNotExist if the last is not signed yet."""
    signed = Checkpoint.objects.filter(tenant_id=tenant_id).values_list("seq", "hash")
    before, after = signed.filter(seq__lt=first).order_by("-seq").first(), signed.filter(seq__gte=last).earliest("seq")
    return Span(tenant_id, Head(*before) if before else START, Head(*after), is_period=True)
