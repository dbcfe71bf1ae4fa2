"""A signed-in person starts a run."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction

from decisions import asking
from decisions.models import HumanRequest, Run
from decisions.refusals import NotAllowed, Refusal
from decisions.runs import access, starting
from decisions.transactions import for_tenant
from org.models import Person
from policy.routines.occasions import Occasion

MOST_AN_HOUR = 30


def request(person: Person, agent: str, text: str, key: UUID) -> Run:
    """With no text it is "Run now". `key` is the form's, so that a double tap starts one run."""
    if len(text) > asking.LONGEST_TEXT:
        raise Refusal(f"Say what you would like, in at most {asking.LONGEST_TEXT:,} characters.")
    with for_tenant(person.tenant_id) as batch:
        book = batch.in_force[person.tenant_id].book
        if not (access.may_ask if text else access.may_run_now)(person, book, agent):
            raise NotAllowed(f"You may not start {agent} that way." + ("" if text else " Say what you would like."))
        recent = Run.objects.filter(tenant=person.tenant_id, asked_by=person)
        if recent.filter(created_at__gt=batch.now - timedelta(hours=1)).count() >= MOST_AN_HOUR:
            raise Refusal(f"You can start {MOST_AN_HOUR} runs an hour.")
        at = batch.now.isoformat()
        occasion = Occasion("human_request", f"{person.id} {key}", at, sender=person.email, text=text)
        if not text:
            return starting.queue(batch, book, agent, occasion, asked_by=person)
        runs = starting.announce(
            batch, book, occasion, [agent], asked_by=person, groups=access.groups_of(person, book, agent)
        )
    if not runs:
        raise Refusal(f"{agent} does not take that kind of request.")
    return runs[0]


@transaction.atomic
def bring_up(person: Person, action: str, text: str, now: datetime) -> HumanRequest:
    """Records a request about what only a person may decide, and starts the agents that gather the facts."""
    matter = asking.ask(person, action, text, now)
    at = matter.at.isoformat()
    occasion = Occasion("human_request", str(matter.id), at, type=matter.action, sender=person.email, text=matter.text)
    with for_tenant(matter.tenant_id) as batch:
        book = batch.in_force[matter.tenant_id].book
        starting.announce(batch, book, occasion, book.routines, asked_by=person, confidential=True)
    return matter
