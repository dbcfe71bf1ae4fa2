"""Every state of a decision and every allowed move. A database trigger is built from the same table."""

from django.db import models


class State(models.TextChoices):
    PROPOSED = "proposed"
    DEFERRED = "deferred"
    AWAITING_HUMAN = "awaiting_human"
    NEEDS_EVIDENCE = "needs_evidence"
    ON_HOLD = "on_hold"
    PACKET_PREPARED = "packet_prepared"
    HOLDING = "holding"
    READY = "ready"
    EXECUTING = "executing"
    VERIFYING = "verifying"
    COMPENSATING = "compensating"
    OUTCOME_UNKNOWN = "outcome_unknown"
    RECONCILING = "reconciling"
    FAILED_SAFE = "failed_safe"

    VERIFIED = "verified"
    REPORTED = "reported"
    ACKNOWLEDGED = "acknowledged"
    FAILED = "failed"
    COMPENSATED = "compensated"
    REPAIR_ESCALATED = "repair_escalated"
    SHADOWED = "shadowed"
    DENIED = "denied"
    ANOMALY = "anomaly"
    WITHDRAWN = "withdrawn"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    TAKEN_OVER = "taken_over"
    CANCELLED = "cancelled"
    HUMAN_DECIDED = "human_decided"


S = State
_AUTHORIZED = {S.HOLDING, S.READY}
_ANSWERED = {*_AUTHORIZED, S.REJECTED, S.SUPERSEDED, S.EXPIRED}
_CHECKED = {S.AWAITING_HUMAN, S.NEEDS_EVIDENCE, S.PACKET_PREPARED, *_AUTHORIZED, S.SHADOWED, S.DENIED, S.ANOMALY}
_CALLED_OFF = {S.WITHDRAWN, S.TAKEN_OVER, S.CANCELLED, S.FAILED_SAFE}
_SECOND_THOUGHTS = {S.AWAITING_HUMAN, S.ON_HOLD, S.REJECTED, *_CALLED_OFF}
_REPORTS = {S.REPORTED, S.FAILED, S.REPAIR_ESCALATED}

NEXT: dict[str, set[State]] = {
    S.PROPOSED: {S.DEFERRED, S.EXECUTING, *_CHECKED, *_CALLED_OFF},
    S.DEFERRED: _CHECKED | _SECOND_THOUGHTS,
    S.AWAITING_HUMAN: {*_ANSWERED, S.NEEDS_EVIDENCE, S.ON_HOLD, *_CALLED_OFF},
    S.NEEDS_EVIDENCE: {S.PROPOSED, S.REJECTED, S.SUPERSEDED, *_CALLED_OFF},
    S.ON_HOLD: {*_ANSWERED, S.AWAITING_HUMAN, *_CALLED_OFF},
    S.PACKET_PREPARED: {S.HUMAN_DECIDED, S.EXPIRED, S.WITHDRAWN},
    S.HOLDING: {S.READY, S.DEFERRED, *_SECOND_THOUGHTS},
    S.READY: {S.EXECUTING, S.DEFERRED, S.HOLDING, *_SECOND_THOUGHTS},
    S.EXECUTING: {S.VERIFYING, S.ACKNOWLEDGED, S.READY, S.OUTCOME_UNKNOWN, *_REPORTS},
    S.VERIFYING: {S.VERIFIED, S.ACKNOWLEDGED, S.COMPENSATING, S.REPAIR_ESCALATED},
    S.COMPENSATING: {S.COMPENSATED, S.REPAIR_ESCALATED},
    S.OUTCOME_UNKNOWN: {S.RECONCILING, S.FAILED_SAFE, *_REPORTS},
    S.RECONCILING: {S.VERIFYING, S.ACKNOWLEDGED, S.EXECUTING, S.FAILED_SAFE, *_REPORTS},
    S.FAILED_SAFE: {
        S.PROPOSED,  # after a restore, on a person's word that it never went out
        S.RECONCILING,
        S.HUMAN_DECIDED,
        S.AWAITING_HUMAN,
        S.WITHDRAWN,
        S.TAKEN_OVER,
        S.CANCELLED,
        *_REPORTS,
    },
}

# Two steps that one transaction may store as one. Each has its event.
STRIDES = {(S.EXECUTING, S.VERIFIED)}

OPEN = tuple(state for state in State if state in NEXT)
CLOSED = tuple(state for state in State if state not in NEXT)
AT_GATE = (S.AWAITING_HUMAN, S.ON_HOLD)
WITH_PEOPLE = (*AT_GATE, S.PACKET_PREPARED, S.HOLDING)
UNCLAIMED = (S.PROPOSED, S.DEFERRED, S.NEEDS_EVIDENCE, *WITH_PEOPLE, S.READY)
STOPPED = (S.TAKEN_OVER, S.CANCELLED)
SUCCEEDED = (S.VERIFIED, S.REPORTED, S.ACKNOWLEDGED)


class Finding(models.TextChoices):
    """What is known of a write's effect."""

    VERIFIED = "VERIFIED"
    MISMATCH = "MISMATCH"
    UNKNOWN = "UNKNOWN"
    # On the word of a person, or of the agent that ran the tool. Never shown as confirmed.
    SAID_APPLIED = "SAID_APPLIED"
    SAID_NOT_APPLIED = "SAID_NOT_APPLIED"


class Block(models.TextChoices):
    """What keeps a decision from being approved or sent."""

    SECURITY = "security"  # G4
    ADVICE = "advice"  # G5
    STOPPED = "stopped"  # its case was, after it had been claimed. It is never sent again
    RESTORED = "restored"  # it was open at the backup, so it may have gone further than the database knows


class Part(models.TextChoices):
    """What a decision is to the parent whose authority it shares."""

    REVERSAL = ""
    NOTICE = "notice"  # follows a reversal, or corrects a group message
    MEMBER = "member"  # one recipient's copy of a group message


class IllegalTransition(Exception):
    pass
