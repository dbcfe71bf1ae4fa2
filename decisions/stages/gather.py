"""Gather: a decision goes back to its agent for evidence, a few times at most."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from decisions import approvals, prerequisites
from decisions.batch import Batch
from decisions.models import Decision, Escalation
from decisions.refusals import TooLate
from decisions.states import State
from decisions.transactions import on_request
from org.models import Person
from policy import evidence

MOST_ROUNDS = 3
MOST_ROUNDS_UNASKED = 2  # before any person has seen it


def ask_first(batch: Batch, decision: Decision, missing: Sequence[str]) -> bool:
    """Gives the agent a short while to fill a gap, before a person's time is spent. Says whether it did."""
    patience = batch.book(decision).gate(decision.gate).gather_for
    has_answered_so_far = decision.evidence_rounds == len(decision.supplied) < MOST_ROUNDS_UNASKED
    is_new = decision.is_agents_own and not (decision.admitted or decision.blocked_by or "follows" in decision.proposal)
    if not (missing and patience and is_new and has_answered_so_far):
        return False
    _send_back(batch, decision, f"Evidence is missing: {', '.join(missing)}.", patience)
    return True


def request(batch: Batch, decision: Decision, person: Person, wanted: str) -> None:
    approvals.void(batch, approvals.live(batch, decision))
    if decision.evidence_rounds >= MOST_ROUNDS:
        _give_up(batch, decision)
    else:
        said = f"{person.name} asks for evidence" + (f": {wanted}" if wanted else ".")
        _send_back(batch, decision, said, decision.expiry, by=person)


def _send_back(batch: Batch, decision: Decision, why: str, patience: timedelta, by: Person | None = None) -> None:
    decision.evidence_rounds += 1
    batch.move(decision, State.NEEDS_EVIDENCE, why, by=by, due=batch.now + patience, deadline=batch.now + patience)


def _give_up(batch: Batch, decision: Decision) -> None:
    summary = "The agent has been asked for evidence three times, and it is still not enough. Nothing was sent."
    batch.move(decision, State.FAILED_SAFE, summary)
    batch.escalate(decision, Escalation.Kind.NO_EVIDENCE, summary)


def attend(batch: Batch, decisions: Sequence[Decision]) -> None:
    for decision in prerequisites.drop_doomed(batch, decisions):
        assert decision.deadline
        if decision.deadline > batch.now:
            batch.wait(decision, decision.deadline)
        else:
            batch.move(decision, State.PROPOSED, "The agent sent no evidence in time.")


def supply(decision_id: UUID, items: list[Any]) -> Decision:
    """Takes the agent's answer. Evidence that is out of date is not used, and the request stands."""
    with on_request(decision_id) as (batch, decision):
        if decision.state != State.NEEDS_EVIDENCE:
            if decision.supplied[-1:] == [items]:  # the reply to it was lost
                return decision
            raise TooLate(f"Nobody is waiting for evidence: it is {decision.state}.")
        if stale := evidence.out_of_date(items, batch.action(decision).definition, batch.now):
            _refuse(batch, decision, f"This evidence is undated or out of date, so none was used: {', '.join(stale)}.")
        else:
            decision.supplied = [*decision.supplied, items]
            batch.move(decision, State.PROPOSED, "The agent sent evidence.")
    return decision


def _refuse(batch: Batch, decision: Decision, why: str) -> None:
    if decision.reasons[-1] == why:  # as when the reply to it was lost
        return
    batch.note(decision, "evidence.refused", why)
    if decision.evidence_rounds < (MOST_ROUNDS if decision.asked else MOST_ROUNDS_UNASKED):
        decision.evidence_rounds += 1
        decision.reasons = [decision.reasons[0], why]
        batch.save(decision)
    elif decision.asked:
        _give_up(batch, decision)
    else:
        batch.move(decision, State.PROPOSED, why)
