"""Who may see a run, and who may start one."""

from django.db.models import Q, QuerySet

from decisions.models import Run
from org.access import Permission, may
from org.models import Person
from policy.routines.definitions import EVERYONE
from policy.rulebook import Rulebook


def visible(person: Person) -> QuerySet[Run]:
    runs = Run.objects.filter(tenant=person.tenant_id)
    if sees_records(person):
        return runs
    return runs.filter(Q(asked_by=person) | Q(agent__manager=person), confidential=False)


def sees_records(person: Person) -> bool:
    """What a run read may be about anyone."""
    return may(person, Permission.OVERSEE)


def sees_signals(person: Person, run: Run) -> bool:
    return sees_records(person) or run.agent.manager_id == person.id


def may_run_now(person: Person, book: Rulebook, agent: str) -> bool:
    routine = book.routines.get(agent)
    needs_no_event = routine and any(trigger.cadence or trigger.request for trigger in routine.triggers)
    return bool(needs_no_event) and _directs(person, book, agent)


def may_ask(person: Person, book: Rulebook, agent: str) -> bool:
    return agent in book.routines and bool(groups_of(person, book, agent))


def groups_of(person: Person, book: Rulebook, agent: str) -> list[str]:
    """The groups of the agent's `request` triggers as one of which this person may ask."""
    named = (trigger.request for trigger in book.routines[agent].triggers if trigger.request)
    return [group for group in named if group in (EVERYONE, *person.groups) or _directs(person, book, agent)]


def _directs(person: Person, book: Rulebook, agent: str) -> bool:
    return may(person, Permission.ADMINISTER) or book.agent_managers.get(agent) == person.email
