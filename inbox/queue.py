"""What waits for one person."""

from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.db.models import Count, Exists, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, Window
from django.utils import timezone

from decisions import access
from decisions.models import Decision, Response
from decisions.states import State
from inbox.summaries import Summary, slim, summarize
from org.models import Person, Role
from policy import store

PAGE_SIZE = 25
MOST_HELD = 10


@dataclass(frozen=True)
class Queue:
    page: Page
    waiting: list[Summary]
    held: list[Summary]
    more_held: bool

    @property
    def query(self) -> str:
        """Keeps a link on this page of the queue."""
        return f"?page={self.page.number}" if self.page.number > 1 else ""


def waiting_for(person: Person) -> QuerySet[Decision]:
    """Those that `responses.obstacle` would let this person approve, by deadline."""
    gates = store.current(person.tenant).gates
    separated = [name for name, gate in gates.items() if gate.separation]
    adjudicated = [name for name, gate in gates.items() if gate.adjudicator == person.email]
    own = Response.objects.filter(decision=OuterRef("pk"), person=person)
    has_approved = own.filter(kind=Response.Kind.APPROVE, voided_at=None, digest=OuterRef("digest"))
    took_a_side = own.filter(kind__in=(Response.Kind.APPROVE, Response.Kind.REJECT))

    to_review = Q(access.routed_to(person), ~Exists(has_approved), state=State.AWAITING_HUMAN)
    to_adjudicate = Q(~Exists(took_a_side), state=State.ON_HOLD)
    if not person.has_role(Role.OWNER):
        to_adjudicate &= Q(gate__in=adjudicated)
    return (
        access.visible(person)
        .filter(to_review | to_adjudicate, closed_at=None, deadline__gt=timezone.now())
        .exclude(subject=person.email)
        .exclude(gate__in=separated, editors__contains=[person.id])
        .order_by("deadline", "id")
    )


def count(person: Person) -> int:
    return waiting_for(person).count()


def next_up(person: Person) -> tuple[UUID, int] | None:
    """The one that is due first, and how many wait in all."""
    return waiting_for(person).annotate(total=Window(Count("id"))).values_list("id", "total").first()


def queue_of(person: Person, page_number: str | None) -> Queue:
    given = Response.objects.filter(decision=OuterRef("pk"), kind=Response.Kind.APPROVE, voided_at=None)
    approvals = Subquery(given.values(count=Func("id", function="count")), output_field=IntegerField())
    page = Paginator(slim(waiting_for(person)).annotate(approvals=approvals), PAGE_SIZE).get_page(page_number)
    holding = access.visible(person).filter(access.routed_to(person), state=State.HOLDING, closed_at=None)
    held = summarize(person, slim(holding.exclude(subject=person.email)).order_by("deadline", "id")[: MOST_HELD + 1])
    return Queue(page, summarize(person, page), held[:MOST_HELD], more_held=len(held) > MOST_HELD)
