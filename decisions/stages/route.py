"""Route: sends a checked decision where its verdict and its approvals say."""

from collections.abc import Sequence
from datetime import timedelta

from decisions import approvals, prerequisites
from decisions.batch import Batch, Results
from decisions.models import Decision, Escalation, Precheck
from decisions.stages import precheck
from decisions.stages.precheck import Checked
from decisions.states import AT_GATE, State
from decisions.timing import backoff
from policy.precheck import Verdict

MOST_RETURNS = 3
LONGEST_WAIT = timedelta(days=1)
# Its parent, and the target, wait on it.
LONGEST_COMPENSATOR_WAIT = timedelta(minutes=5)


def recheck(batch: Batch, decisions: Sequence[Decision]) -> None:
    """Any pre-check but the claim's: the first, a deferred one, or the one when a packet opens."""
    precheck.look(batch, prerequisites.drop_doomed(batch, decisions), then=_route)


def _route(batch: Batch, observed: Results) -> None:
    for checked in precheck.check(batch, observed):
        row = precheck.store(batch, checked) if precheck.is_news(batch, checked) else None
        if is_cleared(batch, checked, row):
            authorize(batch, checked.decision)


def is_cleared(batch: Batch, checked: Checked, row: Precheck | None) -> bool:
    """Whether the decision is authorized as it now stands. If not, it has been sent where it belongs."""
    decision, result = checked.decision, checked.result
    shown = decision.digest
    precheck.adopt(batch, checked, row)
    if result.verdict is Verdict.DEFER:
        _defer(batch, decision, result.reasons)
        return False
    if result.verdict in (Verdict.REJECT, Verdict.ANOMALY):
        _refuse(batch, checked, was_accepted=bool(shown))
        return False

    notices = []
    if changed := bool(shown) and shown != decision.digest:
        approvals.void(batch, approvals.live(batch, decision))
        decision.hold_until = None
        notices.append("This changed after it was first shown, so it needs a fresh look.")
        batch.note(decision, "digest.changed")
    if result.verdict is Verdict.EXECUTE:
        decision.reasons = result.reasons
        return True
    decision.returns += changed
    if decision.returns > MOST_RETURNS:
        summary = "The facts keep changing while people decide. Nothing was sent."
        batch.move(decision, State.FAILED_SAFE, summary)
        batch.escalate(decision, Escalation.Kind.KEEPS_CHANGING, summary)
        batch.released.append(decision)
        return False
    if shown:
        notices += approvals.void_lapsed(batch, decision)
        if decision.state != State.ON_HOLD and approvals.suffice(decision, approvals.live(batch, decision)):
            return True
    if notices or decision.state not in AT_GATE or row:
        decision.reasons = decision.reasons if decision.state == State.ON_HOLD else [*notices, *result.reasons]
    ask_a_person(batch, decision)
    return False


def ask_a_person(batch: Batch, decision: Decision, *reasons: str) -> None:
    if decision.state in AT_GATE:
        batch.wait(decision, decision.deadline)
        return
    if decision.state in (State.READY, State.DEFERRED):
        batch.released.append(decision)
    decision.hold_until = None
    deadline = batch.now + batch.book(decision).gate(decision.gate).expiry
    batch.move(decision, State.AWAITING_HUMAN, *(reasons or decision.reasons), due=deadline, deadline=deadline)


def authorize(batch: Batch, decision: Decision) -> None:
    """Starts the hold-before window if one is owed, and otherwise makes the decision ready to claim."""
    given = approvals.live(batch, decision) if decision.quorum else []
    if window := hold_owed(batch, decision):
        decision.hold_until = batch.now + window
        for approval in given:
            approval.expires_at = decision.hold_until + batch.book(decision).gate(decision.gate).expiry
            batch.save(approval)
    if decision.hold_until and decision.hold_until > batch.now:
        if decision.state == State.HOLDING:
            decision.deadline = decision.hold_until
            batch.wait(decision, decision.hold_until)
        else:
            batch.move(decision, State.HOLDING, due=decision.hold_until, deadline=decision.hold_until)
        return
    expiries = [approval.expires_at for approval in given if approval.expires_at and not approval.used_at]
    batch.move(decision, State.READY, deadline=min(expiries, default=batch.now + _longest_wait(decision)))


def hold_owed(batch: Batch, decision: Decision) -> timedelta | None:
    action = batch.action(decision)
    exempt = decision.hold_until or decision.parent_id or not action.holds_before
    return None if exempt else action.definition.window


def _longest_wait(decision: Decision) -> timedelta:
    return LONGEST_COMPENSATOR_WAIT if decision.parent_id else LONGEST_WAIT


def _defer(batch: Batch, decision: Decision, reasons: list[str]) -> None:
    if decision.state in (*AT_GATE, State.HOLDING):
        # The packet shows the age of its facts, and the claim will insist on fresh ones.
        batch.wait(decision, decision.deadline)
        return
    if decision.state == State.READY:
        batch.released.append(decision)
    if decision.state != State.DEFERRED:
        batch.move(decision, State.DEFERRED, *reasons, deadline=batch.now + _longest_wait(decision))
    elif decision.deadline and decision.deadline <= batch.now:
        batch.move(decision, State.WITHDRAWN, "It waited too long. Nothing was sent.", *reasons)
        return
    batch.wait(decision, backoff(batch, decision, first_s=1, longest_s=30))


def _refuse(batch: Batch, checked: Checked, *, was_accepted: bool) -> None:
    decision, result = checked.decision, checked.result
    if was_accepted:
        batch.move(decision, State.WITHDRAWN, *result.reasons)
    elif result.verdict is Verdict.ANOMALY:
        batch.move(decision, State.ANOMALY, *result.reasons)
        batch.escalate(decision, Escalation.Kind.ANOMALY, "The agent attempted something reserved for people.")
    else:
        batch.move(decision, State.DENIED, *result.reasons)
