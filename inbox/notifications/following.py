"""Reads each event once, without the engine's help.

Ids are drawn before their transactions commit, so a lower one can appear after a higher one. Each id that was
skipped is therefore looked for again, until every transaction that could have drawn it has ended.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db import connection

from decisions.models import Event
from inbox.models.notifications import EventPlace
from org.compiled import fetch

MOST_EVENTS = 1_000
# A transaction can draw an id a moment before it is given a number of its own.
SHORTEST_WATCH_S = 60


class Gap(NamedTuple):
    first: int
    last: int
    witness: int  # a transaction that began after any that could fill it
    seen_at: float


def take_lock(lock: tuple[int, int]) -> bool:
    """For this transaction, unless another process is reading. Two numbers keep it apart from the tenants' locks."""
    return fetch("SELECT pg_try_advisory_xact_lock($1, $2)", list(lock))[0][0]


def advance(bookmark: EventPlace, now: datetime) -> list[int]:
    """The ids that have appeared. The caller's transaction has written nothing yet, and saves the bookmark."""
    gaps = [Gap(*gap) for gap in bookmark.gaps]
    # Asked before looking, so that whatever had ended by then is seen.
    oldest_running = _number("pg_snapshot_xmin(pg_current_snapshot())") if gaps else 0
    late = inside(gaps) if gaps else []
    later = f"SELECT id FROM {Event._meta.db_table} WHERE id > $1 ORDER BY id LIMIT {MOST_EVENTS}"
    new = [key for (key,) in fetch(later, [bookmark.last_event])]

    gaps = [gap for gap in gaps if gap.witness >= oldest_running or now.timestamp() - gap.seen_at < SHORTEST_WATCH_S]
    if new:
        gaps.append(Gap(bookmark.last_event + 1, new[-1], _number("pg_current_xact_id()"), now.timestamp()))
        bookmark.last_event = new[-1]
    found = late + new
    bookmark.gaps = [list(part) for gap in gaps for part in _without(gap, found)]
    return found


def _without(gap: Gap, ids: list[int]) -> Iterator[Gap]:
    first = gap.first
    for taken in (*ids[bisect_left(ids, gap.first) : bisect_right(ids, gap.last)], gap.last + 1):
        if first < taken:
            yield gap._replace(first=first, last=taken - 1)
        first = taken + 1


def inside(gaps: list[Gap]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id FROM unnest(%s::bigint[], %s::bigint[]) gap (first, last)"
            f" JOIN {Event._meta.db_table} ON id BETWEEN gap.first AND gap.last ORDER BY id",
            [[gap.first for gap in gaps], [gap.last for gap in gaps]],
        )
        return [row[0] for row in cursor.fetchall()]


def _number(transaction_id: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {transaction_id}::text")
        return int(cursor.fetchone()[0])
