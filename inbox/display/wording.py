"""Each state in plain words. Only `verified` may read as confirmed."""

from typing import Literal, NamedTuple

from decisions.models import Decision, Response
from decisions.states import State

Tone = Literal["neutral", "info", "success", "warning", "failure"]


class Words(NamedTuple):
    label: str
    tone: Tone
    sentence: str


UNKNOWN = "We cannot tell if this happened. Do not repeat it."

STATES: dict[str, Words] = {
    State.PROPOSED: Words("Being checked", "info", "Sayso is reading the facts and checking the rules."),
    State.DEFERRED: Words("Waiting for facts", "warning", "Not sent. Sayso cannot read the facts, and keeps trying."),
    State.AWAITING_HUMAN: Words("Needs a decision", "info", "Waiting for a decision."),
    State.ON_HOLD: Words("Reviewers disagree", "warning", "Reviewers disagree. Nothing is sent until that is settled."),
    State.HOLDING: Words("On hold", "info", "Not sent yet."),
    State.READY: Words("Cleared to go", "info", "Not sent yet. It is next in line."),
    State.EXECUTING: Words("Sending", "info", "Sending it now."),
    State.VERIFYING: Words("Checking the result", "info", "Sent. Sayso is checking the result."),
    State.COMPENSATING: Words("Being reversed", "warning", "Result differs. Sayso is reversing it."),
    State.OUTCOME_UNKNOWN: Words("Outcome unknown", "warning", UNKNOWN),
    State.RECONCILING: Words("Checking with the provider", "warning", "Checking with the provider. Do not repeat it."),
    State.FAILED_SAFE: Words("Stopped for safety", "failure", "Stopped for safety."),
    State.VERIFIED: Words("Done and confirmed", "success", "Done and confirmed."),
    State.REPORTED: Words("Reported by the agent", "neutral", "The agent says it is done. Not confirmed."),
    State.ACKNOWLEDGED: Words("Accepted by the provider", "neutral", "The provider accepted it. Not confirmed."),
    State.FAILED: Words("Did not happen", "failure", "It did not happen."),
    State.COMPENSATED: Words("Reversed", "warning", "The result differed, so Sayso reversed it."),
    State.REPAIR_ESCALATED: Words("Needs a manual fix", "failure", "Needs a manual fix."),
    State.DENIED: Words("Blocked by a rule", "neutral", "Blocked by a rule. Nothing sent."),
    State.ANOMALY: Words("Reserved for people", "failure", "The agent attempted something reserved for people."),
    State.WITHDRAWN: Words("Cancelled", "neutral", "Cancelled. Nothing sent."),
    State.REJECTED: Words("Rejected", "neutral", "Rejected. Nothing sent."),
    State.SUPERSEDED: Words("Edited", "neutral", "Replaced by an edited version. This one was not sent."),
    State.EXPIRED: Words("Nobody decided", "neutral", "Nobody decided. Nothing sent."),
    State.HUMAN_DECIDED: Words("Settled by a person", "neutral", "A person says it happened. Not confirmed."),
}

ANSWERS: dict[str, str] = {
    Response.Kind.APPROVE: "Approved",
    Response.Kind.REJECT: "Rejected",
    Response.Kind.EDIT: "Edited",
    Response.Kind.UNDO: "Undo requested",
    Response.Kind.NOW: "Released early",
}

UNDONE = Words("Undone", "neutral", "It was done, and then undone.")
UNDOING = Words("Being undone", "info", "It was done, and Sayso is undoing it.")
UNDO_FAILED = Words("Undo not confirmed", "failure", "It was done, and the undo is not confirmed.")


def words_for(decision: Decision) -> Words:
    """`decision` comes through `summaries.with_reversal`. One that was undone stays `verified`."""
    reversal = reversal_of(decision)
    if decision.state != State.VERIFIED or reversal is None:
        return STATES[decision.state]
    if reversal == State.VERIFIED:
        return UNDONE
    return UNDOING if STATES[reversal].tone in ("info", "warning") else UNDO_FAILED


def reversal_of(decision: Decision) -> str | None:
    """The state of its compensator, if it has one."""
    return vars(decision)["reversal"]
