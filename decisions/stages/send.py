"""Act: sends a claimed write once, and records what came back against its own attempt."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from connectors.interface import Connector, Outcome, Request, Written
from decisions import faults
from decisions.batch import Batch, Results
from decisions.clock import clock
from decisions.models import Attempt, Decision, Escalation
from decisions.stages import record, verify
from decisions.stages.precheck import Checked
from decisions.states import Block, Finding, State

# A write starts within SEND_WITHIN of its claim or not at all, and its connection's timeout ends it. So it is
# over, with time to spare for clocks that differ, before anyone else may take its lease.
SEND_WITHIN = timedelta(seconds=10)
LEASE_BEYOND_TIMEOUT = timedelta(seconds=20)
MOST_RETRIES = 3
LONGEST_RETRY_WAIT = timedelta(hours=1)
ACCEPTED = (Outcome.APPLIED, Outcome.PENDING)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sent:
    attempt_id: UUID
    written: Written


def dispatch(batch: Batch, checked: Checked, attempt: Attempt) -> None:
    decision = checked.decision
    action = batch.action(decision)
    connector = batch.connector(decision)
    request = action.request(checked.ask.scope(world=dict(checked.observation.world.records), amount=decision.amount))
    assert request
    attempt.carried_key = connector.key_lasts is not None or checked.ask.key in repr(request)
    batch.save(attempt)
    call = batch.call(
        decision,
        partial(_send, connector, request, checked.ask.key, attempt, send_by=batch.now + SEND_WITHIN),
        record_results,
        write_lease=connector.timeout + LEASE_BEYOND_TIMEOUT,
    )
    call.following, call.is_worth_following = verify.straight_after(batch, decision), _was_accepted


def _was_accepted(sent: Any) -> bool:
    return isinstance(sent, Sent) and sent.written.outcome in ACCEPTED


def _send(connector: Connector, request: Request, key: str, attempt: Attempt, send_by: datetime) -> Sent:
    faults.reach("send.before")
    if attempt.skipped:
        return Sent(attempt.id, Written(Outcome.APPLIED, "It was already so, and nothing was sent."))
    if timezone.now() > send_by or not clock.seems_right():
        late = "The worker was held up past its lease, and sent nothing."
        return Sent(attempt.id, Written(Outcome.NOT_APPLIED, late, retryable=True))
    try:
        written = connector.write(request, key=key)
    except Exception as error:
        log.error("The connector raised %s during attempt %s.", type(error).__name__, attempt.id)
        written = Written(Outcome.UNKNOWN, "The connector failed while sending.")
    faults.reach("send.after")
    return Sent(attempt.id, written)


def record_results(batch: Batch, results: Results) -> None:
    accepted = []
    for decision, sent in results:
        attempts = batch.attempts.of(decision)
        attempt = next(each for each in attempts if each.id == sent.attempt_id)
        if attempt.reported:
            continue
        was_awaited = not attempt.outcome
        # What comes back after an erasure may name the person again.
        is_erased = decision.erased_at or decision.struck_at
        end(batch, attempt, Written(sent.written.outcome, "") if is_erased else sent.written, reported=True)
        if not was_awaited:
            arrived_late(batch, decision, attempt)
        elif attempt.outcome in ACCEPTED:
            accepted.append(decision)
        elif attempt.outcome == Outcome.UNKNOWN or decision.uncertain:
            # A refused resend says nothing about the first attempt.
            become_unknown(batch, decision, attempt.detail)
        else:
            _retry_or_fail(batch, decision, attempt)
    verify.start(batch, accepted)


def end(batch: Batch, attempt: Attempt, written: Written, *, reported: bool) -> None:
    attempt.outcome, attempt.detail = written.outcome, written.detail
    attempt.status, attempt.reply, attempt.retryable = written.status, written.reply, written.retryable
    attempt.ended_at, attempt.reported = clock.by_the_database(batch.now), reported
    wait = max(written.retry_after or timedelta(), timedelta(seconds=2 ** (attempt.number - 1)))
    if written.retryable and wait <= LONGEST_RETRY_WAIT:
        attempt.retry_at = batch.now + wait
    batch.save(attempt)


def presume_lost(batch: Batch, decisions: Sequence[Decision]) -> None:
    """Their lease ran out with no result. Whoever held it may have died before sending, or after."""
    for decision in decisions:
        who = "agent" if batch.action(decision).is_cooperative else "worker"
        silence = Written(Outcome.UNKNOWN, f"The {who} that claimed it never reported back.")
        end(batch, batch.attempts.of(decision)[-1], silence, reported=False)
        become_unknown(batch, decision, silence.detail)


def become_unknown(batch: Batch, decision: Decision, detail: str) -> None:
    action = batch.action(decision)
    due = batch.now + action.definition.report_within if action.is_cooperative else None
    batch.move(decision, State.OUTCOME_UNKNOWN, "We cannot tell if this happened. Do not repeat it.", detail, due=due)
    decision.uncertain, decision.finding = True, Finding.UNKNOWN


def _retry_or_fail(batch: Batch, decision: Decision, attempt: Attempt) -> None:
    batch.meters.give_back(decision)
    if Block.STOPPED in decision.blocked_by:
        batch.move(decision, State.FAILED, attempt.detail, "Its case was stopped, so it is not tried again.")
    elif attempt.retry_at and attempt.number <= MOST_RETRIES:
        deadline = attempt.retry_at + LONGEST_RETRY_WAIT
        batch.move(
            decision,
            State.READY,
            attempt.detail,
            "It will be tried again.",
            due=attempt.retry_at,
            deadline=deadline,
        )
    else:
        batch.move(decision, State.FAILED, attempt.detail, "Nothing happened at the provider.")
        if not decision.parent_id:  # a compensator's failure is raised on its parent
            batch.escalate(decision, Escalation.Kind.TOOL_FAILURE, "It was authorized, and the provider did not do it.")


def arrived_late(batch: Batch, decision: Decision, attempt: Attempt) -> None:
    """Whoever sent it was only paused, and the decision has moved on without them."""
    if decision.closed:
        details = {"attempt": attempt.number, "outcome": attempt.outcome}
        batch.addenda.append(record.addendum(decision, "late_result", details, private={"reply": attempt.reply}))
        if attempt.outcome in ACCEPTED and decision.finding == Finding.SAID_NOT_APPLIED:
            batch.escalate(
                decision,
                Escalation.Kind.REPAIR,
                "It was settled as not done, but word has since come that it was.",
            )
        return
    batch.note(decision, "attempt.late_result", attempt.detail)
    if decision.state == State.FAILED_SAFE and attempt.outcome in ACCEPTED:
        batch.move(decision, State.RECONCILING)
    elif decision.state == State.RECONCILING:
        batch.wait(decision, batch.now)
