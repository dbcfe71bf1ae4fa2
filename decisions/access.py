"""Who may see a decision. Every page and API route asks here."""

from collections.abc import Collection
from typing import TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef, Q, QuerySet, UUIDField
from django.db.models.functions import Coalesce, Now

from decisions.for_viewer import ForViewer
from decisions.models import Decision, Discrepancy, Dispute, Escalation, Question, SpotCheck
from decisions.remit import audit_gates, routed_to, turn_of
from decisions.states import State
from org.access import Actor, Permission, may
from org.compiled import Compiled, Given, looked_up
from org.models import Agent, Person, Role
from policy import store
from policy.rulebook import Rulebook
from receipts.models import Receipt
from receipts.spans import Span

Kind = Escalation.Kind
Row = TypeVar("Row", bound=Model)

_agents_own = Compiled(lambda: Decision.objects.filter(id=Given("id"), agent=Given("agent")))
_persons = ForViewer(lambda person: looked_up(visible(person), "id", "ids").select_related("precheck"))
# What an admin may have to put right, whomever it is about.
FAULTS = (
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
    if audit_gates(person, book):
        theirs |= Q(id__in=spot_checks(person).values("decision"))
    if person.email == book.security_contact and may(person, Permission.SEE_ATTENTION):
        signals = Escalation.objects.filter(tenant=person.tenant_id, kind=Kind.SECURITY)
        theirs |= Q(id__in=signals.values("decision"))
    if may(person, Permission.OVERSEE):
        faults = Escalation.objects.filter(decision=OuterRef("id"), kind__in=FAULTS)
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
    theirs = (name for name, gate in gates if gate.expert == person.email or turn_of(person, gate) == 0)
    return asked.filter(gate__in=list(theirs) if person.active else [])


def spot_checks(person: Person) -> QuerySet[SpotCheck]:
    drawn = SpotCheck.objects.filter(tenant=person.tenant_id).exclude(decision__subject=person.email)
    if person.has_role(Role.OWNER):
        return drawn
    return drawn.filter(gate__in=audit_gates(person, store.current(person.tenant)))
