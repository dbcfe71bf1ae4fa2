"""Route: sends a checked decision where its verdict and its approvals say."""

from collections.abc import Sequence
from datetime import timedelta

from decisions import advice, approvals, asking, prerequisites, screening, sequels
from decisions.batch import Batch, Results
from decisions.models import Decision, Escalation, HumanRequest, Precheck
from decisions.stages import gather, precheck, shadow, timing, waiting
from decisions.stages.precheck import Checked
from decisions.states import AT_GATE, State
from org.models import Person
from policy.verdict import Verdict

MOST_RETURNS = 3
_MAY_BE_DISPUTED = (State.AWAITING_HUMAN, State.HOLDING, State.READY, State.DEFERRED)


def recheck(batch: Batch, decisions: Sequence[Decision]) -> None:
    """A pre-check that can lead to no claim: a deferred one, or the one when a packet opens."""
    precheck.look(batch, prerequisites.drop_doomed(batch, decisions), then=by_verdict)


def by_verdict(batch: Batch, observed: Results) -> None:
    for checked in precheck.check(batch, observed):
        row = precheck.store(batch, checked) if precheck.is_news(batch, checked) else None
        if is_cleared(batch, checked, row):
            authorize(batch, checked.decision)


def is_cleared(batch: Batch, checked: Checked, row: Precheck | None) -> bool:
    """Whether the decision is authorized as it now stands. If not, it has been sent where it belongs."""
    decision, result = checked.decision, checked.result
    earlier_digest = decision.digest
    precheck.adopt(batch, checked, row)
    # What a person asked about in confidence is sent nowhere, and is not the security contact's to read.
    if not checked.is_confidential:
        screening.raise_if_new(batch, decision, result.review.get("suspected", ()))
    if result.verdict in (Verdict.REJECT, Verdict.ANOMALY):
        _refuse(batch, checked, was_accepted=bool(earlier_digest))
        return False
    has_changed = decision.admitted and earlier_digest != decision.digest
    if has_changed and not _start_again(batch, decision):
        return False

    match result.verdict:
        case Verdict.EXECUTE_SHADOW:
            shadow.close(batch, checked)
        case Verdict.ROUTE_PACKET:
            _prepare_packet(batch, checked)
        case Verdict.DEFER if decision.state in AT_GATE:  # the packet shows the age of its facts
            ask_a_person(batch, decision)
        case Verdict.DEFER:
            waiting.defer(batch, decision, result.reasons, result.defer_until or checked.observation.retry_at)
        case Verdict.EXECUTE if decision.blocked_by:  # the text has gone, and nobody has yet looked into it
            ask_a_person(batch, decision, "Some of its text looked like instructions meant for the agent.")
        case Verdict.EXECUTE:
            decision.reasons = result.reasons
            return not _is_paused(batch, checked)
        case Verdict.ROUTE_PROPOSE:
            if gather.ask_first(batch, decision, result.evidence["missing"]):
                return False
            advice.follow_rules(batch, decision, result.review.get("consult", ()))
            return _is_approved(batch, checked, has_changed, is_news=row is not None) and not _is_paused(batch, checked)
    return False


def _start_again(batch: Batch, decision: Decision) -> bool:
    """Voids the approvals and the hold of the old digest. False if that has happened too often."""
    approvals.void(batch, approvals.live(batch, decision))
    batch.note(decision, "digest.changed")
    # Evidence that was asked for changes the digest too, and has a count of its own.
    decision.returns += decision.state != State.PROPOSED and (decision.asked or decision.hold_until is not None)
    decision.hold_until = None
    if decision.returns <= MOST_RETURNS:
        return True
    summary = "The facts keep changing before it can go out. Nothing was sent."
    batch.move(decision, State.FAILED_SAFE, summary)
    batch.escalate(decision, Escalation.Kind.KEEPS_CHANGING, summary)
    batch.released.append(decision)
    return False


def _is_paused(batch: Batch, checked: Checked) -> bool:
    if checked.result.paused:
        waiting.pause(batch, checked.decision, checked.result.paused)
    return bool(checked.result.paused)


def _is_approved(batch: Batch, checked: Checked, has_changed: bool, *, is_news: bool) -> bool:
    decision, notices = checked.decision, []
    if decision.state == State.PROPOSED and decision.evidence_rounds:
        notices += decision.reasons  # what came of asking
    elif has_changed and decision.asked:
        notices.append("This changed after it was first shown, so it needs a fresh look.")
    if decision.asked:
        notices += approvals.void_lapsed(batch, decision)
        if ran_at := checked.known.last_ran_at:
            _void_uninformed(batch, decision, ran_at)
        if is_approved(batch, decision):
            return True
    if decision.state != State.ON_HOLD and (notices or is_news or decision.state not in AT_GATE):
        decision.reasons = [*notices, *checked.result.reasons]
    ask_a_person(batch, decision)
    return False


def is_approved(batch: Batch, decision: Decision) -> bool:
    is_in_doubt = decision.state == State.ON_HOLD or decision.blocked_by or approvals.is_disputed_again(batch, decision)
    return not is_in_doubt and approvals.suffice(decision, approvals.live(batch, decision))


def hold_for_adjudicator(batch: Batch, decision: Decision, *reasons: str, by: Person | None = None) -> None:
    deadline, summary = batch.now + decision.expiry, "One reviewer approved it and another rejected it."
    batch.released.append(decision)
    decision.hold_until = None
    batch.move(decision, State.ON_HOLD, summary, *reasons, by=by, due=deadline, deadline=deadline)
    batch.escalate(decision, Escalation.Kind.DISAGREEMENT, summary)


def _void_uninformed(batch: Batch, decision: Decision, ran_at: str) -> None:
    """Whoever approved before the packet said that the same proposal had gone out did not approve a second one."""
    knowing = (row.at for row in batch.prechecks.of(decision) if row.inputs["known"]["last_ran_at"] == ran_at)
    shown_at = next(knowing, batch.now)
    approvals.void(batch, [each for each in approvals.live(batch, decision) if each.at < shown_at])


def ask_a_person(batch: Batch, decision: Decision, *reasons: str) -> None:
    if decision.asked and decision.state in _MAY_BE_DISPUTED and approvals.is_disputed_again(batch, decision):
        hold_for_adjudicator(batch, decision, *reasons)
    elif decision.state not in AT_GATE:
        if decision.state == State.READY:
            batch.released.append(decision)
        decision.admitted = decision.asked = True
        decision.quorum = max(decision.quorum, 1)
        decision.hold_until = None
        batch.move(decision, State.AWAITING_HUMAN, *(reasons or decision.reasons), deadline=batch.now + decision.expiry)
    waiting.rest(batch, decision, timing.budget(batch, decision))


def authorize(batch: Batch, decision: Decision) -> None:
    """Starts the hold-before window if one is owed, and otherwise makes the decision ready to claim."""
    decision.admitted = True
    given = approvals.live(batch, decision) if decision.quorum else []
    if window := hold_owed(batch, decision):
        decision.hold_until = batch.now + window
        for approval in given:
            approval.expires_at = decision.hold_until + decision.expiry
            batch.save(approval)
    if decision.hold_until and decision.hold_until > batch.now:
        if decision.state != State.HOLDING:
            batch.move(decision, State.HOLDING)
        decision.deadline = decision.hold_until
        batch.wait(decision, decision.hold_until)
        return
    expiries = [approval.expires_at for approval in given if approval.expires_at and not approval.used_at]
    batch.move(decision, State.READY, deadline=min(expiries, default=batch.now + waiting.longest(batch, decision)))


def hold_owed(batch: Batch, decision: Decision) -> timedelta:
    return timedelta() if decision.hold_until or decision.parent_id else batch.action(decision).hold(decision.route)


def _prepare_packet(batch: Batch, checked: Checked) -> None:
    decision = checked.decision
    if decision.state == State.PACKET_PREPARED:
        batch.wait(decision, decision.deadline)
    elif decision.admitted:
        batch.move(decision, State.WITHDRAWN, *checked.result.reasons)
    else:
        request = HumanRequest.objects.select_related("person").get(pk=str(asking.request_named_by(decision)))
        decision.request, decision.admitted = request, True
        decision.assignee = asking.who_answers(
            batch.book(decision), request.person, batch.action(decision), decision.subject
        )
        deadline = batch.now + max(decision.expiry, asking.LASTS)
        batch.move(decision, State.PACKET_PREPARED, *checked.result.reasons, due=deadline, deadline=deadline)
        batch.escalate(
            decision, Escalation.Kind.HUMAN_REQUEST, "Someone asked for a decision that only a person makes."
        )


def _refuse(batch: Batch, checked: Checked, *, was_accepted: bool) -> None:
    decision, result = checked.decision, checked.result
    if result.instead and not decision.practice:
        sequels.hand_to_a_person(batch, decision, result.instead, result.reasons[0])
    if was_accepted or result.has_lapsed:
        batch.move(decision, State.WITHDRAWN, *result.reasons)
    elif result.verdict is Verdict.ANOMALY:
        batch.move(decision, State.ANOMALY, *result.reasons)
        batch.escalate(decision, Escalation.Kind.ANOMALY, "The agent attempted something reserved for people.")
    else:
        batch.move(decision, State.DENIED, *result.reasons)
