"""Who may see a decision and who may answer it. Every page and API route asks here."""

from uuid import UUID

from django.db.models import Q, QuerySet

from decisions.models import Decision, Escalation
from org.access import Actor, Permission, may
from org.models import Agent, Person, Role
from policy import store
from policy.rulebook import Rulebook


def visible(actor: Actor) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(tenant=actor.tenant_id)
    if isinstance(actor, Agent):
        return decisions.filter(agent=actor)
    if may(actor, Permission.SEE_EVERY_DECISION):
        return decisions
    adjudicated = [name for name, gate in store.current(actor.tenant).gates.items() if gate.adjudicator == actor.email]
    return decisions.filter(routed_to(actor) | Q(gate__in=adjudicated) | Q(assignee=actor.email))


def find(actor: Actor, decision_id: UUID) -> Decision | None:
    return visible(actor).filter(pk=decision_id).first()


def escalations(person: Person) -> QuerySet[Escalation]:
    items = Escalation.objects.filter(tenant=person.tenant_id)
    if may(person, Permission.SEE_EVERY_DECISION):
        return items
    return items.filter(decision__in=visible(person))


def routed_to(person: Person) -> Q:
    """`reviews`, as a filter on the tenant's decisions."""
    if person.has_role(Role.OWNER):
        return Q(tenant=person.tenant_id)
    first, backup = _gates_of(person, store.current(person.tenant))
    return Q(gate__in=first) | Q(gate__in=backup, timeouts__gt=0)


def reviews(person: Person, decision: Decision, book: Rulebook) -> bool:
    if person.tenant_id != decision.tenant_id:
        return False
    first, backup = _gates_of(person, book)
    return person.has_role(Role.OWNER) or decision.gate in first or (decision.gate in backup and decision.timeouts > 0)


def _gates_of(person: Person, book: Rulebook) -> tuple[list[str], list[str]]:
    groups = person.groups if person.has_role(Role.REVIEWER) else []
    return (
        [name for name, gate in book.gates.items() if gate.reviewers in groups],
        [name for name, gate in book.gates.items() if gate.backup in groups],
    )


def adjudicates(person: Person, decision: Decision, book: Rulebook) -> bool:
    is_named = person.active and person.email == book.gate(decision.gate).adjudicator
    return person.tenant_id == decision.tenant_id and (is_named or person.has_role(Role.OWNER))


def was_asked(person: Person, decision: Decision) -> bool:
    """Whether a matter that only a person may decide was brought to this one."""
    is_theirs = person.tenant_id == decision.tenant_id and person.email == decision.assignee
    return person.active and is_theirs and decision.request_id is not None


def is_about(person: Person, decision: Decision) -> bool:
    return person.email == decision.subject


def conflict(person: Person, decision: Decision, book: Rulebook) -> str | None:
    """Why someone who reviews this gate may still not approve this decision."""
    if is_about(person, decision):
        return "This is about you, so someone else must decide."
    if book.gate(decision.gate).separation and person.id in decision.editors:
        return "You edited this, so someone else must approve it."
    return None
