"""A person asks to see a decision's contact and payment details. The log of that is what lets them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from decisions import looking
from decisions.models import Decision, Event
from decisions.stages import record
from decisions.transactions import on_request
from org.compiled import Compiled, Given, among
from org.models import Person

EVENT = "details.revealed"
LASTS = timedelta(minutes=10)


def reveal(person: Person, decision_id: UUID) -> None:
    """The person may see the decision. An open one's events go on its receipt when it closes."""
    with on_request(decision_id) as (batch, decision):
        if in_force(person, [decision], batch.now):
            return
        batch.note(decision, EVENT, decision.digest, by=person)
        looking.note_decisions(person, [decision], "revealed contact and payment details in a decision about you")
        if decision.closed:
            batch.addenda.append(record.addendum(decision, "reveal", {"person": str(person.id)}, private={}))


@Compiled
def _logged() -> QuerySet[Event, Any]:
    events = Event.objects.filter(among("decision", "decisions"), kind=EVENT, person=Given("person"))
    return events.filter(at__gt=Given("since")).values_list("decision", "at", "note")


def in_force(person: Person, decisions: Sequence[Decision], now: datetime) -> dict[UUID, datetime]:
    """Until when each is revealed to them. Once a decision has changed, its details may be other ones."""
    digests = {decision.id: decision.digest for decision in decisions}
    logged = _logged(decisions=digests, person=person.id, since=now - LASTS)
    return {key: at + LASTS for key, at, seen in logged if seen == digests[key]}
