"""How long to wait before looking again."""

from datetime import datetime, timedelta

from decisions.batch import Batch
from decisions.models import Decision

# For a wait that another decision's closing normally ends at once.
FALLBACK_POLL = timedelta(seconds=5)
LONGEST_POLL = timedelta(minutes=1)


def next_look_at_target(batch: Batch, decision: Decision) -> datetime:
    """Ever more seldom, or a long line's looking would crowd out the work that shortens it."""
    return batch.now + min(max(FALLBACK_POLL, (batch.now - decision.moved_at) / 2), LONGEST_POLL)


def backoff(batch: Batch, decision: Decision, *, first_s: float, longest_s: float) -> datetime:
    """Doubles with each poll, and never passes the state's deadline before that has come."""
    due = batch.now + timedelta(seconds=min(first_s * 2 ** min(decision.polls, 20), longest_s))
    decision.polls += 1
    return min(due, decision.deadline) if decision.deadline and decision.deadline > batch.now else due
