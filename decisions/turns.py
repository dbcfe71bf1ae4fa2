"""The engine's two transactions: picking up what is due, and taking the results of its calls."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

import orjson
from django.db import InterfaceError, OperationalError

from decisions import due, faults, rationing
from decisions.batch import LEASE, Batch
from decisions.calls import Call
from decisions.clock import clock
from decisions.logs import without_message
from decisions.models import Decision, Escalation
from decisions.restoring import doubts
from decisions.stages import claim, compensate, gate, gather, outcome, reconcile, route, send, shadow, verify
from decisions.states import State
from decisions.transactions import Chosen, locked, resumed

Stage = Callable[[Batch, Sequence[Decision]], None]
STAGES: dict[str, Stage] = {
    State.PROPOSED: claim.begin,
    State.DEFERRED: route.recheck,
    State.AWAITING_HUMAN: gate.attend,
    State.NEEDS_EVIDENCE: gather.attend,
    State.ON_HOLD: gate.attend,
    State.PACKET_PREPARED: gate.attend,
    State.HOLDING: gate.attend,
    State.READY: claim.begin,
    State.EXECUTING: send.presume_lost,
    State.VERIFYING: verify.read_back,
    State.OUTCOME_UNKNOWN: reconcile.begin,
    State.RECONCILING: doubts.reconcile_or_look,
    State.COMPENSATING: compensate.follow,
    # These are closed, and due once more to learn how they turned out.
    State.VERIFIED: outcome.check,
    State.ACKNOWLEDGED: outcome.check,
    State.SHADOWED: shadow.compare,
}
DATABASE_TROUBLE = (OperationalError, InterfaceError)
ERRORS_BEFORE_ATTENTION = 3
# A pre-check and a receipt hold many copies of what was proposed, so large proposals share fewer transactions.
LOT_BYTES = 2**19
T = TypeVar("T")

log = logging.getLogger(__name__)


def pick(limit: int, *, leaving: Collection[due.Lane] = (), share: due.Share = due.Share.ALL) -> Iterator[Batch]:
    """Yields each batch as it commits, so that trouble with a later one loses none of its calls."""
    now = clock.now()

    def choose() -> list[UUID]:
        return due.take(limit, now, leaving, share)

    def one_by_one() -> list[tuple[UUID, Any]]:
        return [(each, Decision.objects.filter(pk=each, next_action_at__lte=now)) for each in choose()]

    return _together_or_alone(_pick, choose, one_by_one)


def _pick(chosen: Chosen) -> Batch:
    with locked(chosen, skip_locked=True) as batch:
        # Claims first: they take targets, which come before meters in the order of locks.
        by_stage: dict[Stage, list[Decision]] = {claim.begin: []}
        # The longest due first, and then the least tried, so that a breaker's probe goes round.
        for decision in sorted(
            batch.decisions.values(), key=lambda each: (each.next_action_at or batch.now, each.polls)
        ):
            faults.reach("pick.locked")
            by_stage.setdefault(STAGES[decision.state], []).append(decision)
        for stage, decisions in by_stage.items():
            if decisions:
                stage(batch, decisions)
    return batch


def finish(calls: Sequence[Call]) -> Iterator[Batch]:
    """Safe to repeat: a result that was already taken is passed over."""
    # Writes first, since a late result ends the lease of a read that was made without knowing of it.
    for lot in _in_lots(sorted(calls, key=lambda call: not call.is_write)):
        yield from _together_or_alone(_finish, lot, partial(_singly, lot))


def _singly(calls: Sequence[Call]) -> list[tuple[UUID, Sequence[Call]]]:
    return [(call.decision.id, [call]) for call in calls]


def _in_lots(calls: Sequence[Call]) -> Iterator[Sequence[Call]]:
    lot: list[Call] = []
    size = 0
    for call in calls:
        lot.append(call)
        size += len(orjson.dumps([call.decision.params, call.decision.proposal]))
        if size > LOT_BYTES:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot


def _finish(calls: Sequence[Call]) -> Batch:
    with resumed(calls) as batch:
        connectors = [connector for call in calls for connector in call.connectors]
        batch.breakers.record(connectors)
        rationing.count_extra(batch, connectors)
        batch.under_way = {call.decision.id: call.followed_by for call in calls if call.followed_by}
        by_stage = defaultdict(list)
        for call in calls:
            by_stage[call.then].append(call)
        for stage, returned in by_stage.items():
            if results := list(_that_count(batch, returned)):
                stage(batch, results)
    return batch


def _that_count(batch: Batch, calls: Sequence[Call]) -> Iterator[tuple[Decision, Any]]:
    """A read counts only under its lease. What a write did is a fact, whoever holds the lease now."""
    for call in calls:
        decision = batch.decisions[call.decision.id]
        if call.is_write or decision.lease == call.lease:
            if isinstance(call.result, Exception):
                raise call.result
            yield decision, call.result


def _together_or_alone(
    turn: Callable[[T], Batch], whole: T, parts: Callable[[], list[tuple[UUID, T]]]
) -> Iterator[Batch]:
    """If the whole raises, each decision gets a turn of its own, so that one bad row doesn't hold up the rest."""
    try:
        yield turn(whole)
        return
    except DATABASE_TROUBLE:
        raise
    except Exception:
        singles = parts()
    for decision_id, part in singles:
        try:
            yield turn(part)
        except DATABASE_TROUBLE:
            raise
        except Exception as error:
            log.error("Decision %s was set aside. %s", decision_id, without_message(error))
            _set_aside(decision_id)


def _set_aside(decision_id: UUID) -> None:
    """Touches as little as it can, since the row itself may be what is wrong."""
    row = Decision.objects.filter(pk=decision_id, next_action_at__isnull=False)
    for tenant_id, state, errors in row.values_list("tenant", "state", "errors"):
        now = clock.now()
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
    leased.update(next_action_at=clock.now() + LEASE)
