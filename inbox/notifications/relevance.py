"""Which of a person's notices are still worth their attention, and still theirs to see."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from decisions import access, remit
from decisions.disputes import access as disputes
from decisions.models import Escalation, Response
from decisions.states import AT_GATE, State
from inbox.models import Notice
from org.access import Permission, may
from org.models import Person

Kind = Notice.Kind


def still_relevant(person: Person, notices: QuerySet[Notice], now: datetime) -> QuerySet[Notice]:
    approved = Response.objects.filter(
        decision=OuterRef("pk"), person=person, kind=Response.Kind.APPROVE, voided_at=None
    )
    undecided = access.visible(person).filter(
        ~Exists(approved), pk=OuterRef("decision"), state__in=AT_GATE, deadline__gt=now
    )
    to_review = undecided.filter(remit.routed_to(person), state=State.AWAITING_HUMAN)
    items = access.escalations(person).filter(pk=OuterRef("escalation"), settled_at=None)
    if not may(person, Permission.SEE_ATTENTION):
        items = items.filter(kind=Escalation.Kind.HUMAN_REQUEST)
    questions = access.questions(person).filter(pk=OuterRef("question"), answered_at=None, decision__closed_at=None)
    return notices.filter(
        Q(kind=Kind.VOIDED)
        | Q(Exists(to_review), kind__in=(Kind.WAITING, Kind.OVERDUE))
        | Q(Exists(undecided.filter(state=State.ON_HOLD)), kind=Kind.RULING)
        | Q(Exists(undecided.filter(deadline=OuterRef("deadline"))), kind=Kind.REMINDER)
        | Q(Exists(items), kind=Kind.ESCALATION)
        | Q(Exists(disputes.visible(person).filter(entries=OuterRef("entry"))), kind=Kind.DISPUTE)
        | Q(Exists(questions), kind=Kind.QUESTION),
        person=person,
    )
