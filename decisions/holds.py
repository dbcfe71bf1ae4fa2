"""One decision at a time holds a target, from its claim until it closes."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from decisions.models import Decision, TargetHold
from org.compiled import Compiled, among, as_array, preparing_cursor
from receipts import bulk

_held_by = Compiled(lambda: TargetHold.objects.filter(among("decision", "holders")).values_list("decision", "target"))


def take(decisions: Sequence[Decision], foreseen: Sequence[tuple[Decision, str]] = ()) -> set[UUID]:
    """The ids of those that now hold their target, or the one foreseen for them. A child shares its parent's hold."""
    wanted = [*((decision, decision.target) for decision in decisions), *foreseen]
    if not wanted:
        return set()
    # Sorted, so that two workers can't each wait for a target that the other has just taken.
    wanted.sort(key=lambda each: (each[0].tenant_id.int, each[1]))
    rows = [TargetHold(tenant_id=d.tenant_id, target=target, decision_id=d.id) for d, target in wanted]
    taking = bulk.inserting(rows, keep_existing=True)
    if taking and len(bulk.together(taking.returning("1"))) == len(rows):
        return {decision.id for decision, _ in wanted}
    held = of({holder for decision, _ in wanted for holder in (decision.id, decision.parent_id) if holder})
    return {d.id for d, target in wanted if (d.id, target) in held or (d.parent_id, target) in held}


def of(holders: Collection[UUID]) -> set[tuple[UUID, str]]:
    return set(_held_by(holders=holders))


# A row that another transaction has locked is skipped, which rules out a deadlock. Each of these waits also
# polls, so a skipped one is only late. It names neither `closed_at` nor `next_action_at` in a condition, whose
# partial indexes Postgres might then walk whole.
_RELEASE = """
WITH freed AS (
    DELETE FROM decisions_targethold WHERE decision_id = ANY(%(releasing)s::uuid[]) RETURNING tenant_id, target
), waiting AS (
    SELECT (
        SELECT id FROM decisions_decision
        WHERE tenant_id = freed.tenant_id AND target = freed.target AND state = 'ready'
          AND id <> ALL(%(releasing)s::uuid[])
        ORDER BY id LIMIT 1
    ) FROM freed
    UNION ALL SELECT id FROM decisions_decision
    WHERE receipt_id IS NULL AND NOT (after = '{}'::uuid[]) AND after && %(closed)s::uuid[]
    UNION ALL SELECT unnest(%(named)s::uuid[])
)
UPDATE decisions_decision SET next_action_at = %(now)s WHERE id = ANY(ARRAY(
    SELECT id FROM decisions_decision
    WHERE id = ANY(ARRAY(SELECT * FROM waiting)) AND lease IS NULL
      AND state IN ('deferred', 'awaiting_human', 'needs_evidence', 'on_hold', 'holding', 'ready', 'verifying',
                    'compensating')
    FOR NO KEY UPDATE SKIP LOCKED
))"""


def release(closed: Sequence[Decision], others: Sequence[Decision], waking: Sequence[UUID], now: datetime) -> bool:
    """Frees their targets and makes due whatever waited on them. Says whether anything did."""
    with preparing_cursor() as cursor:
        cursor.execute(
            _RELEASE,
            {
                "releasing": as_array([decision.id for decision in (*closed, *others)]),
                "closed": as_array([decision.id for decision in closed]),
                "named": [*waking, *(decision.parent_id for decision in closed if decision.parent_id)],
                "now": now,
            },
        )
        return cursor.rowcount > 0
