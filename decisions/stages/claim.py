"""Claim: holds the target, reads again, checks again, and commits the attempt before anything is sent."""

from collections.abc import Sequence

from decisions import approvals, faults, holds, prerequisites
from decisions.batch import Batch, Results
from decisions.connections import connector_for
from decisions.models import Attempt, Decision, Precheck
from decisions.stages import precheck, route, send, undo
from decisions.stages.precheck import Checked
from decisions.states import State
from decisions.timing import FALLBACK_POLL
from policy.effects import Expectation


def begin(batch: Batch, decisions: Sequence[Decision]) -> None:
    enforced = []
    for decision, is_free in prerequisites.review(batch, decisions):
        if is_free and not batch.action(decision).is_cooperative:
            enforced.append(decision)
        else:
            wait_in_line(batch, decision, polling=not is_free)
    holders = take_targets(batch, enforced)
    precheck.look(batch, [decision for decision in holders if not decision.is_undo], then=_claim_and_send)
    undo.look(batch, [decision for decision in holders if decision.is_undo], then=_claim_and_send)


def take_targets(batch: Batch, decisions: Sequence[Decision]) -> list[Decision]:
    held = holds.take(decisions)
    for decision in decisions:
        if decision.id not in held:
            wait_in_line(batch, decision, polling=True)
    return [decision for decision in decisions if decision.id in held]


def wait_in_line(batch: Batch, decision: Decision, *, polling: bool) -> None:
    """For its target, its prerequisites or its agent, but no longer than its authorization lasts."""
    assert decision.deadline
    if decision.deadline > batch.now:
        batch.wait(decision, min(decision.deadline, batch.now + FALLBACK_POLL) if polling else decision.deadline)
    elif lapses := approvals.void_lapsed(batch, decision):
        route.ask_a_person(batch, decision, *lapses)
    else:
        batch.move(decision, State.WITHDRAWN, "It waited too long for its turn. Nothing was sent.")


def cleared(batch: Batch, observed: Results) -> list[tuple[Checked, Precheck]]:
    """Runs the whole pre-check again (I3), and returns those that may be sent now."""
    passed = []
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
            passed.append((checked, row))
    return passed


def _claim_and_send(batch: Batch, observed: Results) -> None:
    for checked, row in cleared(batch, observed):
        if batch.action(checked.decision).is_cooperative:  # since it was authorized
            batch.released.append(checked.decision)
            wait_in_line(batch, checked.decision, polling=False)
        else:
            send.dispatch(batch, checked, start_attempt(batch, checked, row))


def start_attempt(batch: Batch, checked: Checked, row: Precheck, *, claim_id: str = "") -> Attempt:
    decision = checked.decision
    faults.reach("claim.checked")
    action = batch.action(decision)
    connector = connector_for(batch.book(decision), action)
    key_lasts = connector and connector.key_lasts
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
    batch.attempts.add(decision, attempt)
    batch.move(decision, State.EXECUTING)
    return attempt
