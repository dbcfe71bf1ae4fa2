"""Spares the API's list a walk of the whole history, for a person who may see little of it.

A program that pages through the list must miss nothing, so whatever the index may not know yet is looked at too.
"""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from decisions.api.shapes import Listing
from decisions.models import Decision, Event
from inbox.insights import index
from inbox.models import Measured, TallyPlace
from inbox.notifications import following
from org.models import Person

# With more candidates than this, a walk soon fills a page.
FEW = 5_000


def newest(person: Person, wanted: QuerySet[Decision], query: Listing, count: int) -> list[Decision]:
    """The same as `wanted[:count]`, which is the query's answer, newest first."""
    has_own_index = query.case or query.closed is False
    reach = Q() if has_own_index else index.within_reach(person)
    edge = index.end_of_newest(person.tenant_id, query.cursor or index.LAST_ID) if reach else None
    if edge is None:
        return list(wanted[:count])
    found = list(wanted.filter(id__gte=edge)[:count])
    if len(found) == count:
        return found
    facets = [index.mark(name, value) for name, value in (("state", query.state), ("action", query.action)) if value]
    older, ids = wanted.filter(id__lt=edge), set[UUID]()
    for candidates in _candidates(person, older, reach & Q(marks__contains=facets) if facets else reach, edge):
        if len(some := candidates[: FEW + 1]) > FEW:
            return found + list(older[: count - len(found)])
        ids.update(some)
    return found + list(older.filter(id__in=ids)[: count - len(found)])


def _candidates(person: Person, older: QuerySet[Decision], indexed: Q, edge: UUID) -> Iterator[QuerySet[Any, UUID]]:
    # Before the index is read, or an event that was counted between the two would be in neither.
    place = TallyPlace.objects.first() or TallyPlace()
    late = following.inside([following.Gap(*gap) for gap in place.gaps]) if place.gaps else []
    uncounted = Event.objects.filter(Q(id__gt=place.last_event) | Q(id__in=late), decision__lt=edge)
    yield Measured.objects.filter(indexed, tenant=person.tenant_id, pk__lt=edge).values_list("pk", flat=True)
    yield uncounted.values_list("decision", flat=True)
    yield older.filter(closed_at=None).order_by().values_list("pk", flat=True)  # a pre-check can reroute it unnoted
    yield index.escalated_to(person).filter(decision__lt=edge).values_list("decision", flat=True)
