"""Output that is no proposal still becomes a decision, so that it ends as `denied`, with a receipt."""

from typing import Any

from decisions.models import Decision, ProposalKey
from decisions.runs.thinking.thought import Malformed
from decisions.stages.propose import draft
from decisions.states import State
from decisions.transactions import for_tenant
from org.models import Agent
from policy.definitions import Class

UNUSABLE = "model.unusable_output"  # in place of an action


def deny(agent: Agent, key: str, malformed: Malformed, **stamps: Any) -> Decision:
    """`stamps` are the fields that the run adds to its proposals. A key that was used gives the same decision."""
    proposal = {name: value for name, value in stamps.items() if name != "requested_by_human"} | {
        "action": UNUSABLE,
        "params": {"said": malformed.said},
        "intent": "The model’s answer could not be used.",
        "rationale": {"model": malformed.model},
    }
    with for_tenant(agent.tenant_id) as batch:
        if known := ProposalKey.objects.filter(agent=agent, key=key).select_related("decision").first():
            return known.decision
        decision = draft(agent, proposal, policy_class=Class.DENY)
        batch.open(decision)
        batch.insert(ProposalKey(agent=agent, key=key, body_hash=decision.repeat_hash, decision=decision))
        batch.move(decision, State.DENIED, malformed.reason)
    return decision
