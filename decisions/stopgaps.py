"""What Sayso proposes when a gate can't give its answer. Each is a decision like any other, with no authority yet."""

from typing import Any

from decisions.batch import Batch
from decisions.invariants import MAY_HAVE_A_DUPLICATE
from decisions.models import Decision
from decisions.stages.observe import ask_of
from decisions.stages.propose import draft
from policy import messages
from policy.expressions import ExpressionError, expression


def propose_holding_reply(batch: Batch, decision: Decision) -> None:
    """It reaches the customer only if a standing authorization covers it, or a person approves it."""
    written = batch.action(decision).definition.holding_reply
    if written is None or decision.holding_reply or "holding_for" in decision.proposal:
        return
    values = ask_of(decision).scope(world=batch.records(decision), amount=decision.amount)
    try:
        params = expression(written.params).value(values, dict)
    except ExpressionError as error:
        batch.note(decision, "holding_reply.failed", f"{error}.")
        return
    intent = "Tell the customer that a person is looking into it."
    proposal = {"action": written.action, "params": params, "intent": intent, "holding_for": str(decision.id)}
    if holding := open_unless_there(batch, decision, proposal):
        decision.holding_reply = holding.id
        batch.note(decision, "holding_reply.proposed")


def redraft_without_credit(batch: Batch, decision: Decision, after: list[str]) -> list[str]:
    """G2's fallback, for a message whose credit was not given: the rest of it goes to a person. Says if it did."""
    message = messages.definition_of(batch.book(decision), batch.action(decision)) if decision.digest else None
    text = message and messages.without_credit(decision.params.get(message.text))
    if not (message and text):
        return []
    proposal = {"action": decision.action, "params": decision.params | {message.text: text}, "after": after}
    proposal |= {"intent": decision.intent, "redrafted_from": str(decision.id)}
    if (redrafted := open_unless_there(batch, decision, proposal, editors=decision.editors)) is None:
        return []
    decision.superseded_by_id = redrafted.id
    return ["A version without the offer of credit has gone to a person."]


def open_unless_there(batch: Batch, beside: Decision, proposal: dict[str, Any], **fields: Any) -> Decision | None:
    fresh = draft(beside.agent, proposal | {"case": beside.case}, **fields)
    is_in_batch = any(each.fingerprint == fresh.fingerprint for each in batch.decisions.values())
    if is_in_batch or Decision.objects.filter(MAY_HAVE_A_DUPLICATE, fingerprint=fresh.fingerprint).exists():
        return None
    batch.open(fresh)
    return fresh
