"""Takes deliveries out and records what became of them. No transaction stays open over a call."""

from collections import Counter
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q, QuerySet

from connectors.interface import Found, Outcome, Written
from inbox.models import Delivery
from org.compiled import Compiled, Given
from policy.notifications import Medium

# No provider has more than this of one worker's threads, so a slow one holds up only its own messages.
CALLS_PER_LINE = 4
LEASE = timedelta(minutes=6)  # more than the longest timeout
FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=10), timedelta(minutes=30)
MOST_FAILURES = 55  # about a day of them
WAIT_AFTER_UNKNOWN = timedelta(minutes=2)
SILENCE = Written(Outcome.UNKNOWN, "The worker stopped while it was sending this.")

State = Delivery.State
Line = tuple[UUID | None, str]  # a tenant and a connection. The operator's mail server is one line for all

_any_due = Compiled(lambda: Delivery.objects.filter(due_at__lte=Given("now")).order_by("due_at").values_list("id")[:1])


def line_of(delivery: Delivery) -> Line:
    return delivery.tenant_id if delivery.connection else None, delivery.connection


def claim(room: int, out: Counter[Line], now: datetime) -> tuple[list[Delivery], bool]:
    """Leases what is due, and says whether there may be more to take at once."""
    if room <= 0 or not _any_due(now=now):
        return [], False
    busy = Q()
    for (tenant_id, name), calls in out.items():
        if calls >= CALLS_PER_LINE:
            busy |= Q(tenant=tenant_id, connection=name) if name else Q(connection="")
    due = Delivery.objects.filter(~busy, due_at__lte=now).order_by("due_at")
    claimed, out = [], out.copy()
    with transaction.atomic():
        found = list(due.select_related("tenant").select_for_update(skip_locked=True, of=["self"])[:room])
        for delivery in found:
            if delivery.lease:
                _settle(delivery, SILENCE, now)
                delivery.save()
            elif out[line_of(delivery)] < CALLS_PER_LINE:
                out[line_of(delivery)] += 1
                delivery.lease, delivery.due_at, delivery.outdated = uuid4(), now + LEASE, False
                delivery.save(update_fields=["lease", "due_at", "outdated"])
                claimed.append(delivery)
    return claimed, len(found) == room


def record(delivery: Delivery, result: Written | Found, now: datetime) -> None:
    with transaction.atomic():
        held = Delivery.objects.select_for_update().filter(pk=delivery.pk, lease=delivery.lease)
        outdated = held.values_list("outdated", flat=True).first()
        if outdated is None:
            return
        delivery.outdated = outdated
        if isinstance(result, Found):
            delivery.address, delivery.lease, delivery.due_at = result.value, None, now
        else:
            _settle(delivery, result, now)
        delivery.save()


def outdate(cards: QuerySet[Delivery], now: datetime) -> None:
    cards.update(outdated=True)  # for one that is being sent just now
    cards.filter(posted__isnull=False, due_at=None).update(due_at=now)


def postpone(delivery: Delivery, until: datetime) -> None:
    Delivery.objects.filter(pk=delivery.pk, lease=delivery.lease).update(lease=None, due_at=until)


def drop(delivery: Delivery, why: str) -> None:
    outcome = {"state": State.SENT} if delivery.posted else {"state": State.DROPPED, "detail": why}
    Delivery.objects.filter(pk=delivery.pk, lease=delivery.lease).update(lease=None, due_at=None, **outcome)


def _settle(delivery: Delivery, written: Written, now: datetime) -> None:
    delivery.lease, delivery.due_at, delivery.detail = None, None, written.detail
    if written.outcome in (Outcome.APPLIED, Outcome.PENDING):
        delivery.state, delivery.failures = State.SENT, 0
        match written.reply:
            case {"channel": str(channel), "ts": str(ts)} if delivery.purpose == Delivery.Purpose.CARD:
                delivery.posted = {"channel": channel, "ts": ts}
        delivery.due_at = now if delivery.outdated and delivery.posted else None
        return
    delivery.shown = ""
    delivery.failures += 1
    delivery.unknowns += written.outcome == Outcome.UNKNOWN
    if (wait := _wait(delivery, written)) is not None:
        delivery.state, delivery.due_at = State.RETRYING, now + wait
    else:
        delivery.state = State.UNCONFIRMED if delivery.unknowns else State.FAILED


def _wait(delivery: Delivery, written: Written) -> timedelta | None:
    """Until the next try, if there is to be one."""
    if delivery.failures >= MOST_FAILURES:
        return None
    backoff = min(FIRST_RETRY * 2 ** min(delivery.failures - 1, 10), LONGEST_RETRY)
    if written.outcome == Outcome.NOT_APPLIED:
        return max(backoff, written.retry_after or backoff) if written.retryable else None
    if delivery.medium == Delivery.WEBHOOK or delivery.posted:  # a repeat of either changes nothing
        return backoff
    # One more copy of a mail or a card costs less than a request that nobody hears of. A text costs money.
    return WAIT_AFTER_UNKNOWN if delivery.unknowns == 1 and delivery.medium != Medium.SMS else None
