"""Claim: holds the target, reads again, checks again, and commits the attempt before anything is sent."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from decisions import approvals, faults, holds, prerequisites, rationing
from decisions.batch import Batch, Results
from decisions.models import Attempt, Decision, Precheck
from decisions.stages import disclose, group, precheck, route, send, undo, waiting
from decisions.stages.observe import ask_of
from decisions.stages.precheck import Checked
from decisions.states import State
from decisions.timing import FALLBACK_POLL, next_look_at_target
from policy.describe import foreseen_target
from policy.effects import Expectation
from policy.precheck import PAUSES


def begin(batch: Batch, decisions: Sequence[Decision]) -> None:
    """Takes those that are ready, and new ones too: if its first read is made under the hold, one needs no second."""
    enforced, new, foreseen = [], [], []
    for decision, is_free in prerequisites.review(batch, decisions):
        if decision.state == State.PROPOSED:
            new.append((decision, read := precheck.reader(batch, decision)))
            if is_free and read and (target := _target_to_hold_early(batch, decision)):
                foreseen.append((decision, target))
        elif is_free and not batch.action(decision).is_cooperative:
            enforced.append(decision)
        else:
            wait_in_line(batch, decision, until=None if is_free else batch.now + FALLBACK_POLL)
    held = holds.take(enforced, foreseen)
    holders = _with_rations(batch, _holders(batch, enforced, held))
    precheck.look(batch, [decision for decision in holders if not decision.is_undo], then=_claim_and_send)
    undo.look(batch, [decision for decision in holders if decision.is_undo], then=_claim_and_send)
    precheck.read_with(batch, [each for each in new if each[0].id in held], then=_claim_at_first_sight)
    precheck.read_with(batch, [each for each in new if each[0].id not in held], then=route.by_verdict)


def _target_to_hold_early(batch: Batch, decision: Decision) -> str | None:
    book = batch.book(decision)
    action = book.action(decision.action, decision.agent.name)
    is_plain = not (decision.digest or decision.parent_id or decision.editors or decision.practice)
    return (
        foreseen_target(action, ask_of(decision)) if action and is_plain and book.may_run_alone(action.name) else None
    )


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
    return _holders(batch, decisions, holds.take(decisions))


def _holders(batch: Batch, decisions: Sequence[Decision], held: set[UUID]) -> list[Decision]:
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
    claimed = []
    for checked, row in cleared(batch, observed):
        if batch.action(checked.decision).is_cooperative:  # since it was authorized
            batch.released.append(checked.decision)
            wait_in_line(batch, checked.decision, until=None)
        else:
            claimed.append((checked, start_attempt(batch, checked, row)))
    _dispatch(batch, claimed)


def _claim_at_first_sight(batch: Batch, observed: Results) -> None:
    """One pre-check serves both, as no time passes between. One that can't go at once gives up its hold."""
    held, claimed = holds.of([decision.id for decision, _ in observed]), []
    for checked in precheck.check(batch, observed):
        decision, row = checked.decision, precheck.store(batch, checked)
        if not route.is_cleared(batch, checked, row):
            continue
        is_next = (decision.id, decision.target) in held and not route.hold_owed(batch, decision)
        if is_next and not rationing.before_claiming(batch, decision, has_read=True):
            decision.admitted = True
            claimed.append((checked, start_attempt(batch, checked, row)))
        else:
            route.authorize(batch, decision)
    _dispatch(batch, claimed)


def _dispatch(batch: Batch, claimed: Sequence[tuple[Checked, Attempt]]) -> None:
    for checked, attempt in claimed:
        action = batch.action(checked.decision)
        act = disclose.release if action.is_read else group.dispatch if action.definition.each else send.dispatch
        act(batch, checked, attempt)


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
