"""Finds decisions for /activity by their marks and words, however many there are, at no cost to the engine."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Case, Func, Q, QuerySet, Value, When
from django.db.models.functions import Greatest

from decisions import access, remit
from decisions.absence import covered_by
from decisions.models import Decision, Escalation, Event
from inbox.insights.story import Story
from inbox.models import Measured, TallyPlace
from org.access import Permission, may
from org.models import Person, Role
from policy import store
from receipts.terms import key_of

MOST_WORDS = 200
READ_DIRECTLY = 1_000
# What is not rare fills a page from among this many. What is rare has few rows to sort in all.
NEAR = 10_000
_OUT_OF_ORDER = timedelta(seconds=5)  # by how much ids and events may disagree
_WORDS = re.compile(r"[^\W_]+").findall
_DRAWN, _FLAGGED, _OVERSEEN = "is:drawn", "is:flagged", "is:overseen"
LAST_ID = UUID(int=2**128 - 1)


def keys_of(text: str) -> list[int]:
    return [key_of(word) for word in list(dict.fromkeys(_WORDS(text)))[:MOST_WORDS]]


def having(text: str, actions: Iterable[str]) -> Q:
    """Those with each word of the text, and those of the actions, which a word of each one's name stands for."""
    own, theirs = keys_of(text), [key for name in actions for key in keys_of(name)[-1:]]
    # One test of the index is much quicker than either of two.
    every, one = (own, theirs) if len(own) > 1 else ([], own + theirs)
    tests = {"words__contains": every, "words__overlap": one}
    return Q(*((test, _unforeseen(keys)) for test, keys in tests.items() if keys), _connector=Q.OR) or Q(pk=None)


def _unforeseen(keys: list[int] | list[str], kind: str = "bigint") -> Func:
    """Hidden from the planner, which would expect common words to meet often, and so read the whole table."""
    return Func(Value(keys), template=f"(SELECT %(expressions)s::{kind}[])")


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
    # The index can't look for a mark's absence, so it is those that an admin may well see that have one.
    is_kept_to_its_gate = decision.personal and decision.closed_at and not (decision.assignee or decision.timeouts)
    yield mark("personal", decision.gate) if is_kept_to_its_gate else _OVERSEEN


def within_reach(person: Person) -> Q:
    """With `escalated_to`, all that `access.visible` may give them, and some more. It spares a walk of the rest."""
    if may(person, Permission.SEE_EVERY_DECISION):
        return Q()
    book, reviewers = store.current(person.tenant), (person, *covered_by(person))
    if any(each.has_role(Role.OWNER) for each in reviewers):
        return Q()
    adjudicated = [name for name, gate in book.gates.items() if gate.adjudicator == person.email]
    audits = any(gate.kind == "G6" and set(gate.first_groups) & set(person.groups) for gate in book.gates.values())
    duties = {_DRAWN: audits, _FLAGGED: person.email == book.security_contact}
    singled_out = [duty for duty, is_theirs in duties.items() if is_theirs]
    if may(person, Permission.OVERSEE):
        own = [name for name, gate in book.gates.items() if any(remit.turn_of(each, gate) == 0 for each in reviewers)]
        # One test, which the index makes together with the search's. After an OR, each match would be read.
        marks = [_OVERSEEN, *singled_out, *(mark("personal", name) for name in (*own, *adjudicated))]
        return Q(marks__overlap=_unforeseen(marks, "text"))
    return Q(
        *(remit.routed_in_own_right(each, book) for each in reviewers),
        *(Q(marks__contains=[duty]) for duty in singled_out),
        Q(gate__in=adjudicated),
        Q(words__contains=[_assigned_to(person.email)]),
        _connector=Q.OR,
    )


def escalated_to(person: Person) -> QuerySet[Escalation]:
    """An item can be raised with no event, as by a check of the provider, and then the marks know nothing of it."""
    faults = access.FAULTS if may(person, Permission.OVERSEE) else ()
    items = Escalation.objects.filter(tenant=person.tenant_id, decision__isnull=False)
    return items.filter(Q(kind__in=faults) | Q(addressee=person.email))


def first_id_at(moment: datetime) -> UUID:
    """An id begins with its time."""
    return UUID(int=int(moment.timestamp() * 1_000) << 80)


def newest(person: Person, wanted: QuerySet[Decision], search: Q, before: UUID | None, count: int) -> list[Decision]:
    """`wanted` decides, newest first. `search` is the same on `Measured`, and only says where to look."""
    before, reach = before or LAST_ID, within_reach(person)
    indexed = search & reach
    edge = end_of_newest(person.tenant_id, before) if indexed else None
    if edge is None:
        return list(wanted.filter(id__lt=before)[:count])
    edge = min(edge, _first_uncounted())
    found = list(wanted.filter(id__lt=before, id__gte=edge)[:count])
    if len(found) == count:
        return found
    far = _nth_newest(Measured.objects.filter(pk__lt=edge), NEAR) or UUID(int=0)
    theirs = Measured.objects.filter(tenant=person.tenant_id, pk__lt=edge)
    for stretch in (theirs.filter(_row_by_row(indexed), pk__gte=far), theirs.filter(indexed, pk__lt=far)):
        found += _among(wanted, stretch, count - len(found)) if len(found) < count else []
    if reach:
        oldest = found[-1].id if len(found) == count else UUID(int=0)
        escalated = escalated_to(person).filter(decision__gt=oldest).values("decision")
        found += _among(wanted, theirs.filter(_row_by_row(search & ~reach), pk__in=escalated), count)
    return sorted(set(found), key=lambda each: each.id, reverse=True)[:count]


def _row_by_row(test: Q) -> Case:
    """Inside a CASE, so that the rows are read. The index would list a common word's every row, however old."""
    return Case(When(test, then=True), default=False)


def end_of_newest(tenant_id: UUID, before: UUID) -> UUID | None:
    """Down to where decisions are read without the index. None: to the first."""
    return _nth_newest(Decision.objects.filter(tenant=tenant_id, id__lt=before), READ_DIRECTLY)


def _nth_newest(rows: QuerySet[Decision] | QuerySet[Measured], place: int) -> UUID | None:
    return next(iter(rows.order_by("-pk").values_list("pk", flat=True)[place : place + 1]), None)


def uncounted_times() -> QuerySet[Event, datetime]:
    """Of the events that the count has not reached, oldest first."""
    counted = TallyPlace.objects.values_list("last_event", flat=True).first() or 0
    return Event.objects.filter(id__gt=counted).order_by("id").values_list("at", flat=True)


def _first_uncounted() -> UUID:
    at = uncounted_times().filter(kind="decision.proposed", source="").first()
    return first_id_at(at - _OUT_OF_ORDER) if at else LAST_ID


def _among(wanted: QuerySet[Decision], candidates: QuerySet[Measured], count: int) -> list[Decision]:
    # Ordered by an expression, or Postgres may walk every row in the hope of an early match.
    newest_first = Greatest("pk", "pk").desc()
    ids = list(candidates.order_by(newest_first).values_list("pk", flat=True)[: 4 * count])
    found = list(wanted.filter(id__in=ids)[:count])
    if len(found) < count and len(ids) == 4 * count:  # most were not this reader's to see
        found += wanted.filter(id__in=candidates.filter(pk__lt=ids[-1]).values("pk"))[: count - len(found)]
    return found
