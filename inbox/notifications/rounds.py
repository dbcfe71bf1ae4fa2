"""Gathers a person's due notices into one round of messages. Grouping and limiting decide nothing."""

import logging
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q, QuerySet

from decisions.logs import without_message
from inbox.models import Delivery, Notice
from inbox.notifications.preferences import own_preferences
from inbox.notifications.reach import Reach
from inbox.notifications.relevance import still_relevant
from org.compiled import Compiled, Given
from org.models import Person
from policy.notifications import Medium
from receipts import bulk

MOST_ROUNDS, BURST = 5, timedelta(minutes=10)
MOST_CARDS = 3
MOST_PEOPLE = 20
# A reminder any sooner after the notice itself would only be noise.
SHORTEST_TIME_TO_REMINDER = timedelta(minutes=5)

Kind = Notice.Kind
_people = Compiled(lambda: _due(Given("now")).values_list("person").distinct()[:MOST_PEOPLE])
log = logging.getLogger(__name__)


def gather(now: datetime) -> bool:
    """Says whether more people have something due."""
    people = [key for (key,) in _people(now=now)]
    for person_id in people:
        try:
            with transaction.atomic():
                _gather_for(person_id, now)
        except Exception as error:
            log.error("The notices of person %s are set aside for a minute. %s", person_id, without_message(error))
            _due(now).filter(person=person_id).update(due_at=now + timedelta(minutes=1))
    return len(people) == MOST_PEOPLE


def _due(now: datetime | Given) -> QuerySet[Notice]:
    return Notice.objects.filter(round=None, due_at__lte=now)


def _gather_for(person_id: UUID, now: datetime) -> None:
    own_preferences(person_id)
    reach = Reach.of(Person.objects.select_related("tenant").get(pk=person_id))
    untold = Notice.objects.filter(person=person_id, round=None)
    if not reach.habits.remind_before:
        untold.filter(kind=Kind.REMINDER).delete()
    for urgent in (True, False):
        alike = untold.filter(urgent=urgent)
        due = alike.filter(due_at__lte=now)
        if not due.exists():
            continue
        if not reach.media:
            due.delete()
        elif (moment := reach.first_moment(_end_of_burst(person_id, now), urgent=urgent)) > now:
            due.update(due_at=moment)
        else:
            _start_round(reach, alike, now, urgent=urgent)


def _end_of_burst(person_id: UUID, now: datetime) -> datetime:
    recent = Delivery.objects.filter(person=person_id, round__isnull=False, created_at__gt=now - BURST)
    starts = sorted(dict(recent.values_list("round", "created_at")).values())
    return starts[-MOST_ROUNDS] + BURST if len(starts) >= MOST_ROUNDS else now


def _start_round(reach: Reach, untold: QuerySet[Notice], now: datetime, *, urgent: bool) -> None:
    person, round_id = reach.person, uuid4()
    going = Notice.objects.filter(round=round_id)

    def take(notices: QuerySet[Notice]) -> int:
        ids = list(notices.values_list("id", flat=True))
        taken = still_relevant(person, Notice.objects.filter(id__in=ids), now).update(round=round_id)
        untold.filter(id__in=ids).delete()
        return taken

    if not take(untold.filter(due_at__lte=now)):
        return
    # The rest of a digest comes along. So do the next reminders, or each would be a message of its own.
    reminds_until = now + reach.habits.remind_before if going.filter(kind=Kind.REMINDER).exists() else now
    take(untold.filter(~Q(kind=Kind.REMINDER) | Q(due_at__lte=reminds_until)))
    _plan_reminders(reach, going, now)

    few = list(going.values_list("kind", "decision")[: MOST_CARDS + 1])
    as_cards = len(few) <= MOST_CARDS and all(kind in Notice.ASKING for kind, _ in few)
    for medium in reach.media:
        if medium == Medium.SLACK and as_cards:
            for decision_id in dict.fromkeys(decision_id for _, decision_id in few):
                reach.queue(medium, Delivery.Purpose.CARD, now, round=round_id, urgent=urgent, decision_id=decision_id)
        else:
            reach.queue(medium, Delivery.Purpose.NOTICES, now, round=round_id, urgent=urgent)


def _plan_reminders(reach: Reach, going: QuerySet[Notice], now: datetime) -> None:
    if not (lead := reach.habits.remind_before):
        return
    far_off = going.filter(kind__in=Notice.ASKING, decision__deadline__gt=now + lead + SHORTEST_TIME_TO_REMINDER)
    reminders = [
        Notice(
            person=reach.person,
            kind=Kind.REMINDER,
            key=f"{decision_id} {deadline.timestamp()}",
            decision_id=decision_id,
            deadline=deadline,
            urgent=urgent,
            due_at=deadline - lead,
        )
        for decision_id, deadline, urgent in far_off.values_list("decision", "decision__deadline", "urgent")
        if deadline
    ]
    bulk.insert(reminders, keep_existing=True)
