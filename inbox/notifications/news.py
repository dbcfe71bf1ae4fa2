"""Makes the notices for one piece of news. News that raises waits in the outbox, as a delivery that failed."""

import logging
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib.postgres.aggregates import ArrayAgg
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Min, Model, Q

from connectors.interface import Outcome, Written
from decisions.logs import without_message
from decisions.models import DisputeEntry, Escalation, Event, Question
from inbox.models import Delivery
from inbox.notifications import outbox
from inbox.notifications.audience import Audience
from inbox.notifications.noticing import Noticing
from org.models import Person, Tenant

UNREAD = Written(
    Outcome.NOT_APPLIED, "Sayso could not work out whom to tell. The operator’s log has the cause.", retryable=True
)
_OF_A_DECISION = (
    *("tenant", "action", "action_version", "state", "gate", "timeouts", "subject", "asked", "request", "after"),
    *("priority", "deadline", "digest", "amount", "currency", "editors", "agent__name"),
)
Step = Callable[[Noticing, Any], None]
_STEPS: dict[type[Model], Step] = {
    Escalation: Noticing.escalation,
    Question: Noticing.question,
    DisputeEntry: Noticing.dispute,
    Person: Noticing.stand_in,
}

log = logging.getLogger(__name__)


class Reading:
    """Whatever raises is set aside, so that it holds up nobody else's news. An outage is tried again whole."""

    def __init__(self, now: datetime) -> None:
        self._now = now
        self._audience = cache(lambda tenant_id: Audience(Tenant.objects.get(pk=tenant_id), now))

    def events(self, tenant_id: UUID, ids: list[int]) -> None:
        if not self._fails(tenant_id, _read_events, ids):
            return
        # The events of one instant of a decision explain each other, so they stay together.
        moments = Event.objects.filter(id__in=ids, decision__tenant=tenant_id).values("decision", "at")
        for moment in moments.annotate(ids=ArrayAgg("id"), first=Min("id")).order_by("first"):
            if error := self._fails(tenant_id, _read_events, moment["ids"]):
                self._set_aside(tenant_id, Event, moment["ids"], moment["decision"], error)

    def notice(self, tenant_id: UUID, row: Model) -> None:
        if error := self._fails(tenant_id, _STEPS[type(row)], row):
            self._set_aside(tenant_id, type(row), [str(row.pk)], getattr(row, "decision_id", None), error)

    @transaction.atomic
    def again(self, delivery: Delivery) -> None:
        """Its notices take its place, in one commit."""
        held = Delivery.objects.select_for_update().filter(pk=delivery.pk, lease=delivery.lease)
        if not held.exists():
            return
        if error := self._fails(delivery.tenant_id, _read_again, delivery.content):
            self._failed(delivery, error)
        else:
            held.delete()

    def _set_aside(
        self, tenant_id: UUID, model: type[Model], keys: list[Any], decision_id: UUID | None, error: Exception
    ) -> None:
        delivery = Delivery.objects.create(
            tenant_id=tenant_id,
            purpose=Delivery.Purpose.NEWS,
            decision_id=decision_id,
            content={"model": model._meta.label, "keys": keys},
            created_at=self._now,
        )
        self._failed(delivery, error)

    def _failed(self, delivery: Delivery, error: Exception) -> None:
        log.error("Nobody is yet told of %s. %s", delivery.content, without_message(error))
        outbox.record(delivery, UNREAD, self._now)

    def _fails(self, tenant_id: UUID, step: Step, news: Any) -> Exception | None:
        try:
            with transaction.atomic():
                noticing = Noticing(self._audience(tenant_id))
                step(noticing, news)
                noticing.save()
        except (OperationalError, InterfaceError):
            raise
        except Exception as error:
            return error
        return None


def _read_events(noticing: Noticing, ids: list[int]) -> None:
    if not noticing.is_listening:
        return
    wanted = Q(decision__asked=True) | Q(kind__in=noticing.wanted)
    found = Event.objects.filter(wanted, id__in=ids, decision__tenant=noticing.book.tenant_id).order_by("id")
    columns = ("at", "kind", "person", "note", *(f"decision__{name}" for name in _OF_A_DECISION))
    events = list(found.select_related("decision__agent").only(*columns))
    noticing.events(events)
    if noticing.book.notifications.slack:
        outbox.outdate(Delivery.objects.filter(decision__in={event.decision_id for event in events}), noticing.now)


def _read_again(noticing: Noticing, content: dict[str, Any]) -> None:
    if (model := apps.get_model(content["model"])) is Event:
        _read_events(noticing, content["keys"])
    else:
        for row in model._default_manager.filter(pk__in=content["keys"]):
            _STEPS[model](noticing, row)
