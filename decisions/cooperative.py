"""Actions with no connection: the agent claims one, runs its own tool and reports."""

from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID

from connectors.interface import Outcome, Written
from decisions import holds, prerequisites
from decisions.batch import Batch
from decisions.models import Decision, Escalation, Precheck
from decisions.refusals import Refusal, TooLate
from decisions.stages import claim, precheck, route, send
from decisions.stages.observe import as_reported, ask_of
from decisions.stages.precheck import Checked
from decisions.states import Finding, State
from decisions.transactions import on_request
from policy import precheck as policy
from policy.describe import Description

OUTCOMES = {"applied": Outcome.APPLIED, "not_applied": Outcome.NOT_APPLIED, "unknown": Outcome.UNKNOWN}


@dataclass(frozen=True)
class Report:
    result: Literal["applied", "not_applied", "unknown"]
    told: dict[str, Any]  # whichever it gave of `output`, `error` and `verified`
    claim_id: str | None = None


def check_and_claim(batch: Batch, decision: Decision, claim_id: str) -> None:
    """For a proposal in the transaction that stores it. One pre-check serves both, as no time passes between."""
    book, observation = batch.book(decision), as_reported(decision)
    action = book.action(decision.action, decision.agent.name)
    if action and not action.is_cooperative:
        return
    for _, is_free in prerequisites.review(batch, [decision]):
        # Targets are locked before meters, which the pre-check reads.
        described = policy.examine(book, ask_of(decision), observation.world, batch.now)
        decision.target = described.target if isinstance(described, Description) else ""
        is_held = is_free and bool(decision.target) and bool(holds.take([decision]))
        [checked] = precheck.check(batch, [(decision, observation)])
        row = precheck.store(batch, checked)
        if route.is_cleared(batch, checked, row):
            if is_held and not route.hold_owed(batch, decision):
                decision.admitted = True
                _grant(batch, checked, row, claim_id)
                return
            route.authorize(batch, decision)


def claim_tool(decision_id: UUID, claim_id: str | None, observed: dict[str, Any] | None = None) -> Decision:
    """Grants the decision to one caller, once. The same `claim_id` gets the same grant while it is unreported."""
    decision, is_granted = try_to_claim(decision_id, claim_id, observed)
    if not is_granted:
        waiting = "It waits for the switch, for its target or for the actions that it follows."
        why = [waiting] if decision.state == State.READY else decision.reasons
        raise TooLate(" ".join([f"It cannot be claimed now: it is {decision.state}.", *why]))
    return decision


def try_to_claim(decision_id: UUID, claim_id: str | None, observed: dict[str, Any] | None) -> tuple[Decision, bool]:
    """A claim that is refused may still withdraw the decision, or send it back to its gate."""
    with on_request(decision_id) as (batch, decision):
        # Under the switch it is left as it is, so that the agent can claim it the moment that it comes down.
        is_open = (
            _is_cooperative(batch, decision) and batch.switch(decision, batch.action(decision)) not in policy.PAUSES
        )
        granted = is_open and (_repeats(batch, decision, claim_id) or _claim(batch, decision, claim_id, observed))
    return decision, granted


def _is_cooperative(batch: Batch, decision: Decision) -> bool:
    return bool(decision.action_version_id) and batch.action(decision).is_cooperative


def _repeats(batch: Batch, decision: Decision, claim_id: str | None) -> bool:
    return decision.state == State.EXECUTING and batch.attempts.of(decision)[-1].claim_id == claim_id


def _claim(batch: Batch, decision: Decision, claim_id: str | None, observed: dict[str, Any] | None) -> bool:
    if decision.state != State.READY:
        return False
    if decision.observed is not None and observed is None:
        raise Refusal("It was proposed with `observed`, so read those facts again and send them with the claim.")
    free = [each for each, is_free in prerequisites.review(batch, [decision]) if is_free]
    holders = claim.take_targets(batch, free)
    if holders and observed is not None:
        decision.observed = {"facts": observed, "at": batch.now.isoformat()}
    for checked, row in claim.cleared(batch, [(each, as_reported(each)) for each in holders]):
        if batch.action(decision).is_cooperative:
            _grant(batch, checked, row, claim_id or "")
            return True
    return False


def _grant(batch: Batch, checked: Checked, row: Precheck, claim_id: str) -> None:
    claim.start_attempt(batch, checked, row, claim_id=claim_id)
    batch.wait(checked.decision, batch.now + batch.action(checked.decision).definition.report_within)


def report(decision_id: UUID, given: Report) -> Decision:
    with on_request(decision_id) as (batch, decision):
        attempts = batch.attempts.of(decision)
        if not attempts or not _is_cooperative(batch, decision):
            raise TooLate("There is no claim to report on.")
        attempt, outcome = attempts[-1], OUTCOMES[given.result]
        if given.claim_id not in (None, attempt.claim_id):
            raise TooLate("Another caller holds the claim.")
        if attempt.reported and attempt.outcome == outcome:
            return decision
        if attempt.outcome not in ("", Outcome.UNKNOWN):
            raise TooLate(f"It is already closed as {decision.state}.")
        detail = f"The agent reported “{given.result}”."
        send.end(batch, attempt, Written(outcome, detail, reply=given.told or None), reported=True)
        if decision.closed:  # a person settled it in the meantime
            send.arrived_late(batch, decision, attempt)
        elif outcome == Outcome.APPLIED:
            _close_as_applied(batch, decision, given.told.get("verified"))
        elif outcome == Outcome.NOT_APPLIED:
            decision.finding = Finding.SAID_NOT_APPLIED
            batch.move(decision, State.FAILED, "The agent says that its tool did not run.")
        elif decision.state == State.EXECUTING:
            send.become_unknown(batch, decision, detail)
    return decision


def _close_as_applied(batch: Batch, decision: Decision, verified: bool | None) -> None:
    """However well the agent checked, it is the agent's word, so it is never `verified`."""
    if verified is not None:
        decision.verification = {"reported_by": "agent", "as_expected": verified}
    if verified is False:
        why = "The agent says that its tool ran, and that the result differs from what it expected."
        decision.finding = Finding.MISMATCH
        batch.move(decision, State.REPAIR_ESCALATED, why)
        batch.escalate(decision, Escalation.Kind.REPAIR, why)
        return
    checked = " and that it read the result back" if verified else ""
    decision.finding = Finding.SAID_APPLIED
    batch.move(decision, State.REPORTED, f"The agent says that its tool ran{checked}. Sayso cannot confirm it.")
