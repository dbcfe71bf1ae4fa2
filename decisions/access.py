"""Who may see a decision and who may answer it. Every page and API route asks here."""

from collections.abc import Collection
from typing import TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet, UUIDField
from django.db.models.functions import Coalesce, Now

from decisions.absence import covered_by
from decisions.for_viewer import ForViewer
from decisions.models import Decision, Discrepancy, Dispute, Escalation, Question, SpotCheck
from decisions.states import State
from org.access import Actor, Permission, may
from org.compiled import Compiled, Given, among
from org.models import Agent, Person, Role
from policy import store
from policy.definitions import Gate
from policy.rulebook import Rulebook
from receipts.models import Receipt
from receipts.spans import Span

Kind = Escalation.Kind
Row = TypeVar("Row", bound=Model)

_agents_own = Compiled(lambda: Decision.objects.filter(id=Given("id"), agent=Given("agent")))
_persons = ForViewer(lambda person: visible(person).filter(among("id", "ids")).select_related("precheck"))
# What an admin may have to put right, whomever it is about.
_FAULTS = (
    Kind.UNKNOWN_OUTCOME,
    Kind.IN_DOUBT,
    Kind.REPAIR,
    Kind.TOOL_FAILURE,
    Kind.STUCK,
    Kind.EFFECT_GONE,
    Kind.NO_RECEIPT,
)


def visible(actor: Actor) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(tenant=actor.tenant_id)
    if isinstance(actor, Agent):
        return decisions.filter(agent=actor)
    return decisions if may(actor, Permission.SEE_EVERY_DECISION) else decisions.filter(_theirs(actor))


def withheld(person: Person) -> QuerySet[Decision]:
    """The rest of their tenant's decisions."""
    decisions = Decision.objects.filter(tenant=person.tenant_id)
    return decisions.none() if may(person, Permission.SEE_EVERY_DECISION) else decisions.exclude(_theirs(person))


def but_withheld(rows: QuerySet[Row], person: Person, column: str) -> QuerySet[Row]:
    """Without those whose `column` names a decision that is withheld from them."""
    return rows.exclude(Exists(withheld(person).filter(id=OuterRef(column))))


def _theirs(person: Person) -> Q:
    book = store.current(person.tenant)
    if person.has_role(Role.OWNER):
        return Q(personal=False) | _reached_an_owner(person, book)
    adjudicated = [name for name, gate in book.gates.items() if gate.adjudicator == person.email]
    theirs = routed_to(person) | Q(gate__in=adjudicated) | Q(assignee=person.email)
    if _audit_gates(person, book):
        theirs |= Q(id__in=spot_checks(person).values("decision"))
    if person.email == book.security_contact and may(person, Permission.SEE_ATTENTION):
        signals = Escalation.objects.filter(tenant=person.tenant_id, kind=Kind.SECURITY)
        theirs |= Q(id__in=signals.values("decision"))
    if may(person, Permission.OVERSEE):
        faults = Escalation.objects.filter(decision=OuterRef("id"), kind__in=_FAULTS)
        return Q(personal=False) | theirs | Q(Exists(faults))
    return theirs


def _reached_an_owner(person: Person, book: Rulebook) -> Q:
    """An owner may answer any gate, so all that was put to a person, or can still be stopped, is routed to them."""
    own_gates = [name for name, gate in book.gates.items() if set(gate.first_groups) & set(person.groups)]
    return Q(
        Q(asked=True) | Q(request__isnull=False) | Q(gate__in=own_gates) | Q(practice=True) | Q(state=State.SHADOWED),
        Q(closed_at=None) | Q(hold_until__isnull=False) | Q(undo_until__gt=Now()) | Q(overruled_at__isnull=False),
        Exists(Escalation.objects.filter(decision=OuterRef("id"))),
        Exists(SpotCheck.objects.filter(decision=OuterRef("id"))),
        _connector=Q.OR,
    )


def receipts(person: Person) -> QuerySet[Receipt]:
    """A decision's receipt and its addenda go with the decision."""
    sealed = Receipt.objects.filter(tenant=person.tenant_id)
    if may(person, Permission.OVERSEE):
        return but_withheld(sealed, person, "ref").exclude(_of_others_disputes(person))
    return sealed.filter(ref__in=visible(person).values("id"))


def _of_others_disputes(person: Person) -> Q:
    """The receipts that hold a thread which is not theirs to read."""
    if may(person, Permission.SEE_EVERY_DECISION):
        return Q(pk=None)
    others = Dispute.objects.filter(tenant=person.tenant_id).exclude(Q(person=person) | Q(resolver=person))
    matters = others.values(matter=Coalesce("fact", "decision", output_field=UUIDField()))
    return Q(kind__in=("dispute", "correction", "restatement"), ref__in=matters)


def discrepancies(person: Person) -> QuerySet[Discrepancy]:
    found = Discrepancy.objects.filter(tenant=person.tenant_id)
    return but_withheld(found, person, "decision") if may(person, Permission.OVERSEE) else found.none()


def may_export(person: Person, span: Span) -> bool:
    """An export can't leave a receipt out, so it takes someone who may read each."""
    inside = Receipt.objects.filter(tenant=person.tenant_id, seq__gt=span.start.seq, seq__lte=span.end.seq)
    hidden = (Q(ref__in=withheld(person).values("id")), _of_others_disputes(person))
    return may(person, Permission.OVERSEE) and not any(inside.filter(each).exists() for each in hidden)


def about(person: Person) -> QuerySet[Decision]:
    """As its subject, or named in it. Order by `id` to stay on the index. Show these only as /me does."""
    theirs = Decision.objects.filter(mentions__tenant=person.tenant_id, mentions__email=person.email)
    # What a colleague asked in confidence is theirs to read once it has a receipt.
    is_private_yet = Q(request__isnull=False, closed_at=None)
    return theirs.filter(tenant=person.tenant_id, practice=False).exclude(Q(state=State.SHADOWED) | is_private_yet)


def summarised(person: Person) -> QuerySet[Decision]:
    """What their totals and charts may count. Never list these, nor group them by whom they are about."""
    return Decision.objects.filter(tenant=person.tenant_id) if counts_everything(person) else visible(person)


def counts_everything(person: Person) -> bool:
    return may(person, Permission.OVERSEE)


def find(actor: Actor, decision_id: UUID) -> Decision | None:
    if isinstance(actor, Agent):
        return next(iter(_agents_own(id=decision_id, agent=actor.id)), None)
    return next(iter(find_among(actor, [decision_id])), None)


def find_among(person: Person, ids: Collection[UUID]) -> list[Decision]:
    return _persons(person, ids=ids)


def escalations(person: Person) -> QuerySet[Escalation]:
    items = Escalation.objects.filter(tenant=person.tenant_id)
    if may(person, Permission.OVERSEE):
        return but_withheld(items, person, "decision")
    # Not `decision__in`, which beside an OR would read every decision that they may see.
    is_theirs = Exists(visible(person).filter(id=OuterRef("decision")))
    return items.filter(is_theirs | Q(decision=None, addressee=person.email))


def questions(person: Person) -> QuerySet[Question]:
    """Those that this person may answer. An expert needs no role, and is shown the question and not the packet."""
    asked = Question.objects.filter(tenant=person.tenant_id).exclude(decision__subject=person.email)
    if person.has_role(Role.OWNER):
        return asked
    gates = store.current(person.tenant).gates.items()
    theirs = (name for name, gate in gates if gate.expert == person.email or _turn(person, gate) == 0)
    return asked.filter(gate__in=list(theirs) if person.active else [])


def spot_checks(person: Person) -> QuerySet[SpotCheck]:
    drawn = SpotCheck.objects.filter(tenant=person.tenant_id).exclude(decision__subject=person.email)
    if person.has_role(Role.OWNER):
        return drawn
    return drawn.filter(gate__in=_audit_gates(person, store.current(person.tenant)))


def _audit_gates(person: Person, book: Rulebook) -> list[str]:
    return [name for name, gate in book.gates.items() if gate.kind == "G6" and _turn(person, gate) == 0]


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
    turns = {name: _turn(person, gate) for name, gate in book.gates.items()}
    routed = Q(gate__in=[name for name, turn in turns.items() if turn == 0])
    for timeouts in sorted(set(filter(None, turns.values()))):
        routed |= Q(gate__in=[name for name, turn in turns.items() if turn == timeouts], timeouts__gte=timeouts)
    return routed


def _turn(person: Person, gate: Gate) -> int | None:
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
    turn = _turn(person, book.gate(decision.gate))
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
