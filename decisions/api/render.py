"""A decision as the API gives it."""

from typing import Any

from django.conf import settings

from decisions.models import Attempt, Decision
from decisions.states import AT_GATE, State
from policy import store
from policy.review import DISPUTED_FACTS

# In these, nothing more happens until the agent does something, or a person settles it on /attention.
_AGENTS_TURN = (State.NEEDS_EVIDENCE, State.FAILED_SAFE)
_MAY_HAVE_A_REPORT = (State.REPORTED, State.FAILED, State.REPAIR_ESCALATED, State.OUTCOME_UNKNOWN, State.FAILED_SAFE)


def as_json(decision: Decision) -> dict[str, Any]:
    return {
        "id": decision.id,
        "url": f"{settings.SAYSO_URL}/decisions/{decision.id}",
        "state": decision.state,
        "closed": decision.closed,
        "uncertain": decision.uncertain,
        "erased": decision.erased_at is not None,
        "version": version_of(decision),
        "action": decision.action,
        "mode": mode_of(decision),
        "params": decision.params,
        "case": decision.case or None,
        "subagent": decision.proposal.get("subagent"),
        "class": decision.policy_class or None,
        "digest": decision.digest or None,
        "quorum": decision.quorum,
        "reasons": decision.reasons,
        "changes": _changes(decision),
        "superseded_by": decision.superseded_by_id,
        "scores": decision.scores or dict.fromkeys(("blast_radius", "novelty", "confidence")),
        "created_at": decision.created_at,
        "expires_at": decision.deadline if decision.state in (*AT_GATE, State.NEEDS_EVIDENCE) else None,
        "hold_until": decision.hold_until,
        "undo_until": decision.undo_until,
        "priority": f"P{decision.priority}" if decision.digest else None,
        "tier": decision.review.get("tier"),
        "partial": "is_partial" in decision.review,
        "missing_evidence": decision.review.get("missing", []),
        "plan_version": decision.plan_version,
        "corrections": decision.review.get("corrections", []),
        "time_budget": decision.time_budget.get("status"),
        "blocked_by": decision.blocked_by,
    }


def _changes(decision: Decision) -> list[dict[str, Any]]:
    """What it depended on before may be the very fact that is now withheld."""
    return [each for each in decision.changes if each["path"] == DISPUTED_FACTS] or decision.changes


def in_full(decision: Decision) -> dict[str, Any]:
    """With what the agent reported, so that a replay gets the stored result."""
    reported = None
    if decision.state in _MAY_HAVE_A_REPORT and mode_of(decision) == "cooperative":
        reported = Attempt.objects.filter(decision=decision).order_by("number").values_list("reply", flat=True).last()
    return as_json(decision) | {"report": reported}


def grant_of(decision: Decision) -> dict[str, Any]:
    return {"params": decision.params, "key": str(decision.id)}


def mode_of(decision: Decision) -> str | None:
    if not decision.action_version_id:
        return None
    return "cooperative" if store.version(decision.action_version_id).is_cooperative else "enforced"


def version_of(decision: Decision) -> str:
    moved_us = int(decision.moved_at.timestamp() * 1_000_000)
    return f"{decision.state}.{moved_us}.{decision.digest[:8]}.{decision.evidence_rounds}"


def is_worth_waiting_for(decision: Decision, since: str | None) -> bool:
    if decision.closed:
        return False
    if since is not None:
        return since == version_of(decision)
    is_claimable = decision.state == State.READY and mode_of(decision) == "cooperative"
    return not (is_claimable or decision.state in _AGENTS_TURN)
