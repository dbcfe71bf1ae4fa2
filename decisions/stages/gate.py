"""A decision that waits for people or for its window. Time alone never approves anything."""

from collections.abc import Sequence

from decisions.batch import Batch
from decisions.models import Decision, Escalation
from decisions.stages import route
from decisions.states import State

MOST_TIMEOUTS = 2


def attend(batch: Batch, decisions: Sequence[Decision]) -> None:
    """Each is due because its deadline has come, or earlier because something asked for a fresh look."""
    early = []
    for decision in decisions:
        if decision.deadline and decision.deadline > batch.now:
            early.append(decision)
        elif decision.state == State.HOLDING:
            route.authorize(batch, decision)
        else:
            _time_out(batch, decision)
    route.recheck(batch, early)


def _time_out(batch: Batch, decision: Decision) -> None:
    gate = batch.book(decision).gate(decision.gate)
    has_backup = gate.backup and decision.route["escalates"] and decision.state == State.AWAITING_HUMAN
    if not has_backup or decision.timeouts >= MOST_TIMEOUTS:
        batch.move(decision, State.EXPIRED, "Nobody decided in time. Nothing was sent.")
        return
    decision.timeouts += 1
    decision.deadline = batch.now + decision.expiry
    summary = f"Nobody answered in time, so it also went to {gate.backup}."
    batch.note(decision, "gate.timed_out", summary)
    if decision.timeouts == 1:
        batch.escalate(decision, Escalation.Kind.OVERDUE, summary)
    batch.wait(decision, decision.deadline)
