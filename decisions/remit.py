"""Who may answer a decision: gates, turns, limits, stand-ins and conflicts."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from decisions.absence import covered_by
from decisions.models import Decision
from org.models import Person, Role
from policy import store
from policy.definitions import Gate
from policy.rulebook import Rulebook


def audit_gates(person: Person, book: Rulebook) -> list[str]:
    return [name for name, gate in book.gates.items() if gate.kind == "G6" and turn_of(person, gate) == 0]


def routed_to(person: Person) -> Q:
    """`reviews`, as a filter on the tenant's decisions."""
    book = store.current(person.tenant)
    routed = routed_in_own_right(person, book)
    for absent in covered_by(person):
        # A stand-in sees what waits meanwhile, and neither the past nor what was asked in confidence.
        meanwhile = Q(closed_at=None) | Q(closed_at__gte=absent.away_from)
        about_neither = ~Q(subject__in=(person.email, absent.email))
        routed |= routed_in_own_right(absent, book) & Q(meanwhile, about_neither, asked=True, request=None)
    return routed


def routed_in_own_right(person: Person, book: Rulebook) -> Q:
    if person.has_role(Role.OWNER):
        return Q(tenant=person.tenant_id)
    turns = {name: turn_of(person, gate) for name, gate in book.gates.items()}
    routed = Q(gate__in=[name for name, turn in turns.items() if turn == 0])
    for timeouts in sorted(set(filter(None, turns.values()))):
        routed |= Q(gate__in=[name for name, turn in turns.items() if turn == timeouts], timeouts__gte=timeouts)
    return routed


def turn_of(person: Person, gate: Gate) -> int | None:
    """After how many timeouts the gate's items reach them. None: never."""
    if not person.has_role(Role.REVIEWER):
        return None
    if any(group in person.groups for group in gate.first_groups):
        return 0
    return 1 if gate.backup in person.groups else gate.most_timeouts if gate.owner == person.email else None


def reviews(person: Person, decision: Decision, book: Rulebook) -> bool:
    return reviews_in_own_right(person, decision, book) or bool(_stood_in_for(person, decision, book))


def reviews_in_own_right(person: Person, decision: Decision, book: Rulebook) -> bool:
    if person.tenant_id != decision.tenant_id:
        return False
    turn = turn_of(person, book.gate(decision.gate))
    return person.has_role(Role.OWNER) or (turn is not None and decision.timeouts >= turn)


def _stood_in_for(person: Person, decision: Decision, book: Rulebook) -> list[Person]:
    if decision.request_id or not decision.asked or is_about(person, decision):
        return []
    absent = covered_by(person)
    return [each for each in absent if reviews_in_own_right(each, decision, book) and not is_about(each, decision)]


def is_within_limit(person: Person, decision: Decision, book: Rulebook) -> bool:
    """Of someone who reviews it in their own right. Owners, and a queue's owner in their turn, have no limit."""
    gate = book.gate(decision.gate)
    owns_queue = person.email == gate.owner and decision.timeouts >= max(gate.most_timeouts, 1)
    if not gate.limits or person.has_role(Role.OWNER) or owns_queue:
        return True
    groups = [
        each for each in (*gate.first_groups, gate.backup if decision.timeouts else None) if each in person.groups
    ]
    return gate.lets_approve(filter(None, groups), decision.amount, is_own_currency=decision.currency == book.currency)


def may_approve_alone(person: Person, decision: Decision, book: Rulebook) -> bool:
    """In their own right, with no need of anyone's delegation."""
    return reviews_in_own_right(person, decision, book) and is_within_limit(person, decision, book)


def may_adjudicate_amount(person: Person, decision: Decision, book: Rulebook) -> bool:
    """An adjudicator who is one of the gate's reviewers keeps their limit."""
    return is_within_limit(person, decision, book) or not reviews_in_own_right(person, decision, book)


def within_own_limits(person: Person, book: Rulebook) -> Q:
    """`is_within_limit`, as a filter on what is routed to them."""
    limited = {name: gate for name, gate in book.gates.items() if gate.limits and not person.has_role(Role.OWNER)}
    within = ~Q(gate__in=limited) | Q(amount=0)
    for name, gate in limited.items():
        if person.email == gate.owner:
            within |= Q(gate=name, timeouts__gte=max(gate.most_timeouts, 1))
        for group in {*gate.first_groups, gate.backup or ""} & set(person.groups):
            limit = gate.limits.get(group)
            fits = Q() if limit is None else Q(amount__range=(-limit, limit), currency=book.currency)
            within |= Q(fits, gate=name, timeouts__gte=int(group not in gate.first_groups))
    return within


def approves_as(person: Person, decision: Decision, book: Rulebook, taken: Collection[UUID] = ()) -> Person | None:
    """Whose authority their approval would carry: their own, or an absent colleague's. `taken` have approved."""
    own = [person] if reviews_in_own_right(person, decision, book) else []
    seats = [
        each
        for each in (*own, *_stood_in_for(person, decision, book))
        if each.id not in taken and is_within_limit(each, decision, book) and not conflict(each, decision, book)
    ]
    owners = [each for each in seats if decision.needs_owner and each.has_role(Role.OWNER)]
    return next(iter(owners or seats), None)


def answerers(decision: Decision, book: Rulebook) -> list[Person]:
    """Everyone who may answer it now, owners and stand-ins included, by name."""
    likely = Q(roles__overlap=[Role.OWNER, Role.REVIEWER]) | Q(email=book.gate(decision.gate).adjudicator or "")
    people = Person.objects.filter(likely, tenant=decision.tenant_id, active=True).select_related("tenant")
    is_disputed = decision.state == "on_hold"
    return [
        person
        for person in people.order_by("name")
        if not is_about(person, decision)
        and (adjudicates(person, decision, book) if is_disputed else reviews(person, decision, book))
    ]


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
