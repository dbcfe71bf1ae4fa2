"""Finds decisions for /activity by their marks and words, however many there are, at no cost to the engine."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Case, Func, Q, QuerySet, Value, When
from django.db.models.functions import Greatest

from decisions import access, remit
from decisions.absence import covered_by
from decisions.models import Decision, Event
from inbox.insights.story import Story
from inbox.models import Measured, TallyPlace
from org.models import Person
from policy import store
from receipts.terms import key_of

MOST_WORDS = 200
READ_DIRECTLY = 1_000
# What is not rare fills a page from among this many. What is rare has few rows to sort in all.
NEAR = 10_000
_OUT_OF_ORDER = timedelta(seconds=5)  # by how much ids and events may disagree
_WORDS = re.compile(r"[^\W_]+").findall
_DRAWN, _FLAGGED = "is:drawn", "is:flagged"
_LAST_ID = UUID(int=2**128 - 1)


def keys_of(text: str) -> list[int]:
    return [key_of(word) for word in list(dict.fromkeys(_WORDS(text)))[:MOST_WORDS]]


def having(text: str, actions: Iterable[str]) -> Q:
    """Those with each word of the text, and those of the actions, which a word of each one's name stands for."""
    own, theirs = keys_of(text), [key for name in actions for key in keys_of(name)[-1:]]
    # One test of the index is much quicker than either of two.
    every, one = (own, theirs) if len(own) > 1 else ([], own + theirs)
    tests = {"words__contains": every, "words__overlap": one}
    return Q(*((test, _unforeseen(keys)) for test, keys in tests.items() if keys), _connector=Q.OR) or Q(pk=None)


def _unforeseen(keys: list[int]) -> Func:
    """Hidden from the planner, which would expect common words to meet often, and so read the whole table."""
    return Func(Value(keys), template="(SELECT %(expressions)s::bigint[])")


def words_of(story: Story) -> list[int]:
    decision = story.decision
    assigned = [_assigned_to(decision.assignee)] if decision.assignee else []
    return [*keys_of(f"{decision.target} {decision.case} {decision.action} {decision.intent}"), *assigned]


def _assigned_to(email: str) -> int:
    return key_of(f"assignee:{email}")


def mark(facet: str, value: str) -> str:
    """An action's name may be an agent's own text, so it is hashed."""
    return f"is:{facet}:{key_of(value) if facet == 'action' else value}"


def facets_of(story: Story) -> Iterator[str]:
    """Marks that are never tallied."""
    decision = story.decision
    yield from (mark("state", decision.state), mark("action", decision.action), mark("agent", decision.agent__name))
    authority = story.prechecks and not decision.quorum and story.prechecks[-1][1].get("authority")
    if authority and authority["kind"] == "standing":
        yield mark("standing", authority["id"])
    if decision.spot_check__gate:
        yield _DRAWN
    if "security.flagged" in story.kinds:
        yield _FLAGGED


def within_reach(person: Person) -> Q:
    """All that `access.visible` may give them, and some more. It spares a quiet queue's reviewer a walk of the rest."""
    if access.counts_everything(person):
        return Q()
    book = store.current(person.tenant)
    queues = [remit.routed_in_own_right(each, book) for each in (person, *covered_by(person))]
    adjudicated = Q(gate__in=[name for name, gate in book.gates.items() if gate.adjudicator == person.email])
    audits = any(gate.kind == "G6" and set(gate.first_groups) & set(person.groups) for gate in book.gates.values())
    duties = {_DRAWN: audits, _FLAGGED: person.email == book.security_contact}
    singled_out = [Q(marks__contains=[mark]) for mark, is_theirs in duties.items() if is_theirs]
    return Q(*queues, adjudicated, *singled_out, Q(words__contains=[_assigned_to(person.email)]), _connector=Q.OR)


def first_id_at(moment: datetime) -> UUID:
    """An id begins with its time."""
    return UUID(int=int(moment.timestamp() * 1_000) << 80)


def newest(tenant_id: UUID, wanted: QuerySet[Decision], indexed: Q, before: UUID | None, count: int) -> list[Decision]:
    """`wanted` decides, newest first. `indexed` is the same search on `Measured`, and only says where to look."""
    before = before or _LAST_ID
    edge = _nth_newest(Decision.objects.filter(tenant=tenant_id, id__lt=before), READ_DIRECTLY) if indexed else None
    if edge is None:
        return list(wanted.filter(id__lt=before)[:count])
    edge = min(edge, _first_uncounted())
    found = list(wanted.filter(id__lt=before, id__gte=edge)[:count])
    if len(found) < count:
        far = _nth_newest(Measured.objects.filter(pk__lt=edge), NEAR) or UUID(int=0)
        theirs = Measured.objects.filter(tenant=tenant_id)
        # Inside a CASE, so that these rows are read. The index would list a common word's every row, however old.
        near = theirs.filter(Case(When(indexed, then=True), default=False), pk__lt=edge, pk__gte=far)
        for stretch in (near, theirs.filter(indexed, pk__lt=far)):
            found += _among(wanted, stretch, count - len(found)) if len(found) < count else []
    return found


def _nth_newest(rows: QuerySet[Decision] | QuerySet[Measured], place: int) -> UUID | None:
    return next(iter(rows.order_by("-pk").values_list("pk", flat=True)[place : place + 1]), None)


def _first_uncounted() -> UUID:
    counted = TallyPlace.objects.values_list("last_event", flat=True).first() or 0
    openings = Event.objects.filter(id__gt=counted, kind="decision.proposed", source="").order_by("id")
    at = openings.values_list("at", flat=True).first()
    return first_id_at(at - _OUT_OF_ORDER) if at else _LAST_ID


def _among(wanted: QuerySet[Decision], candidates: QuerySet[Measured], count: int) -> list[Decision]:
    # Ordered by an expression, or Postgres may walk every row in the hope of an early match.
    newest_first = Greatest("pk", "pk").desc()
    ids = list(candidates.order_by(newest_first).values_list("pk", flat=True)[: 4 * count])
    found = list(wanted.filter(id__in=ids)[:count])
    if len(found) < count and len(ids) == 4 * count:  # most were not this reader's to see
        found += wanted.filter(id__in=candidates.filter(pk__lt=ids[-1]).values("pk"))[: count - len(found)]
    return found
