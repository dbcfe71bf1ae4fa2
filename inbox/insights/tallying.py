"""Keeps the tallies. It follows the events from behind, so that the engine pays nothing for it.

Each decision with a new event is measured afresh, and the tallies move by the difference. The same reading, from the
first event, fills them in on an install that already has a history.
"""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import connection, transaction
from django.utils import timezone

from decisions.logs import without_message
from inbox.insights import durations, gathering, index, marking, timing
from inbox.insights.story import Story
from inbox.models import Measured, Tally, TallyPlace
from inbox.notifications import following
from org.compiled import Compiled, among, by_key
from receipts import bulk

log = logging.getLogger(__name__)

LOCK = (0x5A750, 7)
BEHIND_A_RUSH = timedelta(seconds=15)
LINKED_STAGES = frozenset(timing.STAGES) - {"precheck", "claiming", "sending"}  # the rest are only in /metrics
_ADD = """
INSERT INTO {table} (tenant_id, gate, timeouts, monthly, day, mark, count)
SELECT * FROM unnest(%s::uuid[], %s::text[], %s::int[], %s::bool[], %s::date[], %s::text[], %s::bigint[])
ON CONFLICT (tenant_id, monthly, day, mark, gate, timeouts) DO UPDATE SET count = {table}.count + excluded.count"""
_measured = Compiled(lambda: Measured.objects.filter(among("decision", "ids")))


def catch_up(*, patience_s: float) -> None:
    """Reads one page at least, unless someone else is reading."""
    until = time.monotonic() + patience_s
    while _read_a_page() and time.monotonic() < until:
        pass


def follow(*, patience_s: float) -> None:
    """As `catch_up`, but it keeps its distance from a rush, in which most decisions will have moved on in a moment."""
    until = time.monotonic() + patience_s
    while not _is_close_behind_a_rush() and _read_a_page() and time.monotonic() < until:
        pass


def is_far_behind() -> bool:
    """By more than a minute, as while an old install is filled in."""
    at = index.uncounted_times().first()
    return at is not None and (timezone.now() - at).total_seconds() > 60


def _is_close_behind_a_rush() -> bool:
    times = index.uncounted_times()
    if not (at := times.first()) or not timedelta() <= timezone.now() - at < BEHIND_A_RUSH:
        return False
    return times[following.MOST_EVENTS :].exists()


def _read_a_page() -> bool:
    with transaction.atomic():
        if not following.take_lock(LOCK):
            return False
        place = TallyPlace.objects.first() or TallyPlace()
        gaps = place.gaps
        if event_ids := following.advance(place, timezone.now()):
            by_key()
            _recount(gathering.with_news_in(event_ids))
        if event_ids or gaps != place.gaps:
            place.save()
    return len(event_ids) >= following.MOST_EVENTS


def _recount(ids: Collection[UUID]) -> None:
    earlier = {row.pk: row for row in _measured(ids=ids)}
    new: list[Measured] = []
    changed: list[Measured] = []
    weighted: list[tuple[Measured, int]] = []
    for story in gathering.stories(ids):
        was = earlier.get(story.decision.id)
        now = _measure(story, was)
        (changed if was else new).append(now)
        weighted += [(now, 1), (was, -1)] if was else [(now, 1)]
    bulk.insert(new)
    bulk.update(changed, ["gate", "timeouts", "events", "marks", "timings", "words"])
    add(weighted)


def _measure(story: Story, was: Measured | None) -> Measured:
    decision, zone = story.decision, ZoneInfo(story.decision.tenant__timezone)
    if decision.erased_at and was and index.mark("state", decision.state) in was.marks:
        marks, timings = was.marks, was.timings  # they were taken when there was more to go by
    else:
        marks, timings = _figures(story, was.timings if was else {}, zone)
        marks = [*index.facets_of(story), *marks]
    return Measured(
        decision_id=decision.id,
        tenant_id=decision.tenant_id,
        gate=decision.gate,
        timeouts=decision.timeouts,
        day=was.day if was else decision.created_at.astimezone(zone).date(),
        events=len(story.events),
        marks=marks,
        timings=timings,
        words=[] if decision.erased_at else index.words_of(story),
    )


def _figures(story: Story, taken: dict[str, int], zone: ZoneInfo) -> tuple[list[str], dict[str, int]]:
    if story.decision.parent_id:  # a repair, or one copy of a group message, is part of its parent
        return [], {}
    try:
        timings = timing.timings_ms(story) | taken  # the outbox forgets its notices
        timed = [f"timed:{stage}" for stage in timings if stage in LINKED_STAGES]
        return [*marking.marks_of(story, zone), *timed], timings
    except (LookupError, TypeError, ValueError) as error:
        # One odd decision must not stop the count of all later ones, nor drop out of the lists.
        log.error("Decision %s could not be counted. %s", story.decision.id, without_message(error))
        return [], {}


def _entries(row: Measured) -> Iterator[tuple[date, str, int]]:
    """What it adds to which tally."""
    for mark in row.marks:
        name, _, day = mark.partition("@")
        if name in marking.DATED:
            yield date.fromisoformat(day), name, 1
        elif not mark.startswith(("is:", "timed:")):
            yield row.day, mark, 1
    for stage, ms in row.timings.items():
        yield row.day, f"took:{stage}:{durations.step_of(ms)}", 1
        yield row.day, f"total_ms:{stage}", ms


def add(weighted: Iterable[tuple[Measured, int]]) -> None:
    """Counts each so many times."""
    by_scope: dict[tuple[UUID, str, int], dict[tuple[date, str], int]] = defaultdict(lambda: defaultdict(int))
    for row, times in weighted:
        moves = by_scope[row.tenant_id, row.gate, row.timeouts]
        for day, mark, amount in _entries(row):
            moves[day, mark] += times * amount
    rows: Counter[tuple[object, ...]] = Counter()
    for scope, moves in by_scope.items():
        for (day, mark), amount in moves.items():
            rows[*scope, False, day, mark] += amount
            rows[*scope, True, day.replace(day=1), mark] += amount
    if changes := [(*key, amount) for key, amount in rows.items() if amount]:
        with connection.cursor() as cursor:
            cursor.execute(_ADD.format(table=Tally._meta.db_table), list(map(list, zip(*changes, strict=True))))
