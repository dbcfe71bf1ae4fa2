"""Chooses which due decisions a worker takes next, so that one tenant's backlog is never in front of another's work.

A *lane* is one tenant's decisions of one action, oldest first. Lanes with only a few due go first. Then tenants with
a backlog come in an order that is drawn anew each time. The cost grows with the lanes, and not with their backlogs.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Any
from uuid import UUID, uuid4

from org.compiled import preparing_cursor

FEW = 8
LEFT_FOR = timedelta(seconds=0.1)
Lane = tuple[UUID, str]


class Share(Enum):
    ALL = auto()
    SHORT = auto()  # only lanes with a few due
    BULK = auto()  # all but what has just fallen due in one of those


# `heads` skips down the index `decision_lanes`, one probe a lane. Rows are locked only as the last LIMIT asks for them.
_TAKE = f"""
WITH RECURSIVE heads AS (
    (SELECT tenant_id, action, next_action_at FROM decisions_decision WHERE next_action_at IS NOT NULL
     ORDER BY tenant_id, action, next_action_at LIMIT 1)
    UNION ALL SELECT following.* FROM heads, LATERAL (
        SELECT tenant_id, action, next_action_at FROM decisions_decision
        WHERE next_action_at IS NOT NULL AND (tenant_id, action) > (heads.tenant_id, heads.action)
        ORDER BY tenant_id, action, next_action_at LIMIT 1
    ) following
), due AS MATERIALIZED (
    SELECT heads.*, (
        SELECT md5(heads.tenant_id || %(draw)s::text) FROM decisions_decision
        WHERE tenant_id = heads.tenant_id AND action = heads.action AND next_action_at <= %(now)s
        ORDER BY next_action_at OFFSET {FEW} LIMIT 1
    ) AS turn FROM heads
    WHERE next_action_at <= %(now)s AND tenant_id || ' ' || action <> ALL(%(leaving)s::text[])
), lanes AS MATERIALIZED (
    SELECT tenant_id, action FROM due
    WHERE CASE WHEN turn IS NULL THEN next_action_at <= %(short_by)s ELSE %(takes_long)s END
    ORDER BY turn NULLS FIRST, next_action_at
)
SELECT oldest.id FROM lanes, LATERAL (
    SELECT id FROM decisions_decision
    WHERE tenant_id = lanes.tenant_id AND action = lanes.action AND next_action_at <= %(now)s
    ORDER BY next_action_at LIMIT {{limit}} FOR NO KEY UPDATE SKIP LOCKED
) oldest LIMIT {{limit}}"""


def take(limit: int, now: datetime, leaving: Collection[Lane] = (), share: Share = Share.ALL) -> list[UUID]:
    """Locks them. It gives fewer than `limit` only if no more are free."""
    given: dict[str, Any] = {
        "now": now,
        "short_by": now - LEFT_FOR if share is Share.BULK else now,
        "takes_long": share is not Share.SHORT,
        "draw": uuid4().hex,
        "leaving": [f"{tenant_id} {action}" for tenant_id, action in leaving],
    }
    with preparing_cursor() as cursor:
        # Written out, or Postgres would plan for a tenth of the table.
        cursor.execute(_TAKE.format(limit=int(limit)), given)
        return [row[0] for row in cursor.fetchall()]
