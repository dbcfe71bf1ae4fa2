"""Repair: reverses an effect that this decision is known to have made, or hands the matter to a person."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from connectors.interface import Outcome
from decisions.batch import Batch
from decisions.models import Decision, Escalation
from decisions.stages.propose import draft
from decisions.states import Block, Part, State
from decisions.timing import FALLBACK_POLL
from org.models import Person
from policy.effects import Expectation
from policy.expressions import ANY_NAME, ExpressionError, Scope, expression


def repair(batch: Batch, decision: Decision, values: Scope, why: str) -> None:
    if decision.parent_id or not decision.verification["is_ours"] or not batch.action(decision).definition.compensator:
        escalate(batch, decision, why)
        return
    if Block.RESTORED in decision.blocked_by:
        escalate(batch, decision, f"{why} Sayso was restored from a backup, and may have reversed it already.")
        return
    try:
        open_compensator(batch, decision, values)
    except ExpressionError as error:
        escalate(batch, decision, f"{why} It could not be reversed: {error}.")
    else:
        batch.move(decision, State.COMPENSATING, why, "Sayso is reversing it.", due=batch.now + FALLBACK_POLL)


def repair_blind(batch: Batch, decision: Decision, expectation: Expectation, reply: Any) -> None:
    """With no read-back, only restoring a version is safe, and only over a write that was applied."""
    why = "The provider accepted it, and then could not be read."
    was_applied = any(attempt.outcome == Outcome.APPLIED for attempt in batch.attempts.of(decision))
    if was_applied and expectation.action.definition.reversibility == 0:
        repair(batch, decision, expectation.scope({}, reply), why)
    else:
        escalate(batch, decision, why)


def open_compensator(batch: Batch, parent: Decision, values: Scope, *, by: Person | None = None, **said: Any) -> None:
    action = batch.action(parent)
    compensator = action.definition.compensator
    assert compensator
    proposal = {
        "action": compensator.action,
        "params": expression(compensator.params, ANY_NAME).value(values, dict),
        "intent": f"Reverse “{action.definition.title}”.",
        "case": parent.case,
        **said,
    }
    batch.open(draft(parent.agent, proposal, parent_id=parent.id), by=by)


def escalate(batch: Batch, decision: Decision, why: str) -> None:
    problems = [f"{problem.rstrip('.')}." for problem in decision.verification.get("problems", [])]
    batch.move(decision, State.REPAIR_ESCALATED, why, *problems)
    if not decision.parent_id:  # a child's failure is raised once, on its parent
        batch.escalate(decision, Escalation.Kind.REPAIR, why)


def follow(batch: Batch, parents: Sequence[Decision]) -> None:
    """Each has one reversal, or, if it is a group message, corrections."""
    repairs = defaultdict(list)
    for child in Decision.objects.filter(parent__in=parents).exclude(part=Part.MEMBER):
        repairs[child.parent_id].append(child)
    for parent in parents:
        children = repairs[parent.id]
        if not all(child.closed for child in children):
            batch.wait(parent, batch.now + FALLBACK_POLL)
        elif failed := next((child for child in children if not child.succeeded), None):
            escalate(batch, parent, " ".join(["The result differed, and reversing it failed.", *failed.reasons]))
        elif children[0].part == Part.NOTICE:
            batch.move(parent, State.COMPENSATED, *parent.reasons[:-1], "Those whom it reached have been told.")
        else:
            batch.move(parent, State.COMPENSATED, "The result differed, so Sayso reversed it.")
