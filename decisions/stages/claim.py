"""Claim: holds the target, reads again, checks again, and commits the attempt before anything is sent."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from decisions import approvals, faults, holds, prerequisites, rationing
from decisions.batch import Batch, Results
from decisions.models import Attempt, Decision, Precheck
from decisions.stages import disclose, group, precheck, route, send, undo, waiting
from decisions.stages.precheck import Checked
from decisions.states import State
from decisions.timing import FALLBACK_POLL, next_look_at_target
from policy.effects import Expectation
from policy.precheck import PAUSES


def begin(batch: Batch, decisions: Sequence[Decision]) -> None:
    enforced = []
    for decision, is_free in prerequisites.review(batch, decisions):
        if is_free and not batch.action(decision).is_cooperative:
            enforced.append(decision)
        else:
            wait_in_line(batch, decision, until=None if is_free else batch.now + FALLBACK_POLL)
    holders = take_targets(batch, enforced)
    holders = _with_rations(batch, holders)
    precheck.look(batch, [decision for decision in holders if not decision.is_undo], then=_claim_and_send)
    undo.look(batch, [decision for decision in holders if decision.is_undo], then=_claim_and_send)


def _with_rations(batch: Batch, decisions: Sequence[Decision]) -> list[Decision]:
    rationing.prepare(batch, decisions)
    admitted = []
    for decision in decisions:
        if delay := rationing.before_claiming(batch, decision):
            decision.reasons = [delay.reason]
            wait_in_line(batch, decision, until=delay.until)
        else:
            admitted.append(decision)
    return admitted


def take_targets(batch: Batch, decisions: Sequence[Decision]) -> list[Decision]:
    held = holds.take(decisions)
    for decision in decisions:
        if decision.id not in held:
            wait_in_line(batch, decision, until=next_look_at_target(batch, decision))
    return [decision for decision in decisions if decision.id in held]


def wait_in_line(batch: Batch, decision: Decision, *, until: datetime | None) -> None:
    """For its target, its prerequisites, its quota or its agent, but no longer than its authorization lasts."""
    assert decision.deadline
    if decision.deadline > batch.now:
        batch.wait(decision, min(decision.deadline, until or decision.deadline))
    elif lapses := approvals.void_lapsed(batch, decision):
        route.ask_a_person(batch, decision, *lapses)
    elif paused := PAUSES.get(batch.switch(decision, batch.action(decision))):
        waiting.pause(batch, decision, paused)
    else:
        batch.move(decision, State.WITHDRAWN, "It waited too long for its turn. Nothing was sent.")


def cleared(batch: Batch, observed: Results) -> Iterator[tuple[Checked, Precheck]]:
    """Runs the whole pre-check again (I3), and yields those that may be sent now."""
    for checked in precheck.check(batch, observed):
        decision, held_target = checked.decision, checked.decision.target
        row = precheck.store(batch, checked)
        if not route.is_cleared(batch, checked, row):
            continue
        if route.hold_owed(batch, decision):
            batch.released.append(decision)
            route.authorize(batch, decision)
        elif decision.target != held_target:
            batch.released.append(decision)
            batch.wait(decision, batch.now)
        else:
            yield checked, row


def _claim_and_send(batch: Batch, observed: Results) -> None:
    for checked, row in cleared(batch, observed):
        if batch.action(checked.decision).is_cooperative:  # since it was authorized
            batch.released.append(checked.decision)
            wait_in_line(batch, checked.decision, until=None)
        elif batch.action(checked.decision).is_read:
            disclose.release(batch, checked, start_attempt(batch, checked, row))
        elif batch.action(checked.decision).definition.each:
            group.dispatch(batch, checked, start_attempt(batch, checked, row))
        else:
            send.dispatch(batch, checked, start_attempt(batch, checked, row))


def start_attempt(batch: Batch, checked: Checked, row: Precheck, *, claim_id: str = "") -> Attempt:
    decision = checked.decision
    faults.reach("claim.checked")
    action = batch.action(decision)
    key_lasts = None if action.is_cooperative else batch.connector(decision).key_lasts
    before = dict(checked.observation.world.records)
    already_true = Expectation(action, checked.ask, decision.amount, before, batch.now).already_true
    attempt = Attempt(
        decision_id=decision.id,
        number=len(batch.attempts.of(decision)) + 1,
        precheck_id=row.id,
        before=checked.observation.sources,
        already_true=already_true,
        skipped=already_true and not key_lasts,
        claim_id=claim_id,
        started_at=batch.now,
        key_honoured_until=batch.now + key_lasts if key_lasts else None,
    )
    if decision.quorum:
        approvals.use(batch, decision)
    batch.meters.charge(decision.tenant_id, checked.result.at_claim, reserved_for=decision)
    batch.attempts.add(decision, attempt)
    batch.move(decision, State.EXECUTING)
    return attempt
