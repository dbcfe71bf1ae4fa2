"""Parks a decision until it can go on, and raises the alarm if its own deadline will not wait."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from pydantic import AwareDatetime, TypeAdapter

from decisions import wakeups
from decisions.batch import Batch
from decisions.clock import clock
from decisions.models import Decision, Escalation
from decisions.states import AT_GATE, State
from decisions.timing import backoff
from org.models import Tenant
from policy import store

# Its parent, and the target, wait on it.
LONGEST_COMPENSATOR_WAIT = timedelta(minutes=5)
# Lowering the switch wakes it. This is in case that was missed.
PAUSED_POLL = timedelta(minutes=1)
WARNING_BEFORE_DEADLINE = timedelta(minutes=30)
FURTHEST_DEADLINE = timedelta(days=3_650)
MOMENT: TypeAdapter[datetime] = TypeAdapter(AwareDatetime)


def nudge(tenant_id: UUID, connection: str) -> None:
    """Something has happened at this connection, which a requirement may be waiting for."""
    actions = store.current(Tenant.objects.get(pk=tenant_id)).actions.values()
    names = [each.name for each in actions if connection in each.definition.connections and each.may_wait]
    waiting = Decision.objects.filter(
        tenant=tenant_id, closed_at=None, state=State.DEFERRED, action__in=names, lease=None
    )
    with transaction.atomic():
        free = list(waiting.select_for_update(skip_locked=True, no_key=True).values_list("id", flat=True))
        if Decision.objects.filter(id__in=free).update(next_action_at=clock.now()):
            wakeups.after_commit()


def longest(batch: Batch, decision: Decision) -> timedelta:
    return (
        LONGEST_COMPENSATOR_WAIT
        if decision.is_repair and not decision.is_loose_end
        else batch.book(decision).budgets.max_hold
    )


def defer(batch: Batch, decision: Decision, reasons: list[str], until: datetime | None) -> None:
    """When it wakes, the world is read again and the whole pre-check is run again."""
    if _stays_with_people(decision):
        # The claim will not go ahead until this clears.
        rest(batch, decision)
    elif decision.state == State.DEFERRED and decision.deadline and decision.deadline <= batch.now:
        batch.move(decision, State.WITHDRAWN, "It waited too long. Nothing was sent.", *reasons)
    else:
        _set_aside(batch, decision, reasons)
        rest(batch, decision, until or backoff(batch, decision, first_s=1, longest_s=30))


def pause(batch: Batch, decision: Decision, reason: str) -> None:
    """Under the switch nothing is lost, so the maximum hold does not run."""
    if _stays_with_people(decision):
        rest(batch, decision)
        return
    decision.admitted = True
    _set_aside(batch, decision, [reason])
    decision.deadline = batch.now + PAUSED_POLL + longest(batch, decision)
    rest(batch, decision, batch.now + PAUSED_POLL)


def _stays_with_people(decision: Decision) -> bool:
    in_its_window = decision.state == State.HOLDING and decision.hold_until is not None
    return decision.state in (*AT_GATE, State.PACKET_PREPARED) or in_its_window


def _set_aside(batch: Batch, decision: Decision, reasons: list[str]) -> None:
    if decision.state == State.READY:
        batch.released.append(decision)
    if decision.state != State.DEFERRED:
        batch.move(decision, State.DEFERRED, *reasons, deadline=batch.now + longest(batch, decision))
    decision.reasons = reasons


def needed_by(decision: Decision) -> datetime | None:
    """The agent's word. It is kept within years that arithmetic and the database can take."""
    stated = (decision.proposal.get("urgency") or {}).get("deadline")
    if not stated:
        return None
    return max(decision.created_at, min(MOMENT.validate_python(stated), decision.created_at + FURTHEST_DEADLINE))


def rest(batch: Batch, decision: Decision, until: datetime | None = None) -> None:
    """Until then or the state's deadline, whichever is first."""
    assert decision.deadline
    due = min(until or decision.deadline, decision.deadline)
    if (stated := needed_by(decision)) and not decision.flagged:
        will_miss_it = until is not None and until > stated
        if will_miss_it or stated <= batch.now + WARNING_BEFORE_DEADLINE:
            summary = "The agent says that this has a deadline, and it is still waiting."
            batch.escalate(decision, Escalation.Kind.TIME_CRITICAL, summary)
        else:
            due = min(due, stated - WARNING_BEFORE_DEADLINE)
    batch.wait(decision, due)
