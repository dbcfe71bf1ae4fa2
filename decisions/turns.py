"""The engine's two transactions: picking up what is due, and taking the results of its calls."""

import logging
import traceback
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import TypeVar
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.db.models import Q, QuerySet
from django.utils import timezone

from decisions import faults
from decisions.batch import LEASE, Batch, Call, locked
from decisions.models import Decision, Escalation
from decisions.stages import claim, compensate, gate, outcome, reconcile, route, send, shadow, verify
from decisions.states import State

STAGES: dict[str, Callable[[Batch, Sequence[Decision]], None]] = {
    State.PROPOSED: route.recheck,
    State.DEFERRED: route.recheck,
    State.AWAITING_HUMAN: gate.attend,
    State.ON_HOLD: gate.attend,
    State.PACKET_PREPARED: gate.attend,
    State.HOLDING: gate.attend,
    State.READY: claim.begin,
    State.EXECUTING: send.presume_lost,
    State.VERIFYING: verify.read_back,
    State.OUTCOME_UNKNOWN: reconcile.begin,
    State.RECONCILING: reconcile.begin,
    State.COMPENSATING: compensate.follow,
    # These are closed, and due once more to learn how they turned out.
    State.VERIFIED: outcome.check,
    State.ACKNOWLEDGED: outcome.check,
    State.SHADOWED: shadow.compare,
}
DATABASE_TROUBLE = (OperationalError, InterfaceError)
ERRORS_BEFORE_ATTENTION = 3
T = TypeVar("T")

log = logging.getLogger(__name__)


def pick(limit: int, *, leaving: Q) -> list[Batch]:
    due = Decision.objects.filter(next_action_at__lte=timezone.now()).exclude(leaving)
    oldest = due.order_by("next_action_at")[:limit]
    try:
        return [_pick(oldest)]
    except DATABASE_TROUBLE:
        raise
    except Exception:
        # One at a time, so that one bad row doesn't hold up the rest.
        ids = list(oldest.values_list("id", flat=True))
        return [batch for each in ids if (batch := _alone(each, _pick, due.filter(pk=each)))]


def _pick(due: QuerySet[Decision]) -> Batch:
    with locked(due, skip_locked=True) as batch:
        by_stage = defaultdict(list)
        for decision in batch.decisions.values():
            faults.reach("pick.locked")
            by_stage[STAGES[decision.state]].append(decision)
        for stage, decisions in by_stage.items():
            stage(batch, decisions)
    return batch


def finish(calls: Sequence[Call]) -> list[Batch]:
    try:
        return [_finish(calls)]
    except DATABASE_TROUBLE:
        raise
    except Exception:
        return [batch for call in calls if (batch := _alone(call.decision.id, _finish, [call]))]


def _finish(calls: Sequence[Call]) -> Batch:
    with locked(Decision.objects.filter(id__in=[call.decision.id for call in calls]).order_by("id")) as batch:
        batch.breakers.record([connector for call in calls for connector in call.connectors])
        by_stage = defaultdict(list)
        for call in calls:
            decision = batch.decisions[call.decision.id]
            # A read counts only under its lease. What a write did is a fact, whoever holds the lease now.
            if call.is_write or decision.lease == call.lease:
                if isinstance(call.result, Exception):
                    raise call.result
                by_stage[call.then].append((decision, call.result))
        for stage, results in by_stage.items():
            stage(batch, results)
    return batch


def _alone(decision_id: UUID, turn: Callable[[T], Batch], work: T) -> Batch | None:
    try:
        return turn(work)
    except Exception as error:
        # The message is left out, because it may quote a record.
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("Decision %s met %s and was set aside.\n%s", decision_id, type(error).__name__, frames)
        _set_aside(decision_id)
        return None


def _set_aside(decision_id: UUID) -> None:
    """Touches as little as it can, since the row itself may be what is wrong."""
    row = Decision.objects.filter(pk=decision_id, next_action_at__isnull=False)
    for tenant_id, state, errors in row.values_list("tenant", "state", "errors"):
        now = timezone.now()
        retry_at = now + timedelta(seconds=min(2 ** min(errors, 10), 300))
        # The lease of a write that may be out is never shortened.
        when = {} if state == State.EXECUTING and row.filter(next_action_at__gt=now) else {"next_action_at": retry_at}
        row.filter(state=state).update(errors=errors + 1, **when)
        if errors + 1 == ERRORS_BEFORE_ATTENTION:
            summary = "Sayso keeps failing on this decision. The operator's log has the cause."
            Escalation.objects.create(
                tenant_id=tenant_id,
                decision_id=decision_id,
                kind=Escalation.Kind.STUCK,
                summary=summary,
                opened_at=now,
            )


def renew(calls: Sequence[Call]) -> None:
    """Extends the leases of reads that are still out. A write's lease is never extended."""
    reads = [call for call in calls if not call.is_write]
    leased = Decision.objects.filter(id__in=[call.decision.id for call in reads], lease__in=[c.lease for c in reads])
    leased.update(next_action_at=timezone.now() + LEASE)
