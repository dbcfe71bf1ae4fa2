"""A tool call becomes a proposal, or finds the one that it is a retry of."""

from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from decisions.gateway import offers, outcomes
from decisions.gateway.outcomes import Outcome
from decisions.gateway.own_tools import EVIDENCE, OWN_TOOLS
from decisions.models import Decision, Undelivered
from decisions.refusals import Refusal
from decisions.stages import gather
from decisions.stages.propose import draft, propose
from decisions.veils import veiled
from org.models import Agent
from policy import ijson
from policy.actions import Action
from policy.mistakes import Mistake
from policy.schemas import validator_for

# After this, the same call is taken for a new one. A repeat still goes to a person, with its history.
RESULT_WAITS = timedelta(hours=1)
LONGEST_KEY = 200


def call(agent: Agent, only: str | None, name: str, arguments: dict[str, Any], key: Any = None) -> Outcome:
    """`only` is the connection whose tools go by their own names. `key` is the client's, never the model's."""
    try:
        _check(arguments, key)
        if name in OWN_TOOLS:
            return _own_tool(agent, name, arguments)
        if (action := offers.action_named(agent, only, name)) is None:
            hint = "" if offers.are_all_tried(agent, only) else " Tools are still being imported, so try again shortly."
            raise Refusal(f'There is no tool named "{name[:200]}".{hint}')
        return _propose(agent, action, _with_defaults(action, arguments), key)
    except Refusal as refusal:
        return outcomes.of_refusal(refusal)


def look_again(earlier: Outcome) -> Outcome:
    return outcomes.of(Decision.objects.get(pk=earlier.chain[0]))


def delivered(outcome: Outcome) -> None:
    Undelivered.objects.filter(decision__in=outcome.chain).delete()


def _check(arguments: dict[str, Any], key: Any) -> None:
    try:
        ijson.check({"arguments": arguments, "key": key})
    except ijson.UnfitJSON as error:
        raise Refusal(f"{Mistake(error.path, str(error)).describe()[-500:]}.") from None
    if key is not None and not (isinstance(key, str) and 0 < len(key) <= LONGEST_KEY):
        raise Refusal(f"`sayso/key` must be text of 1 to {LONGEST_KEY} characters.")


def _with_defaults(action: Action, arguments: dict[str, Any]) -> dict[str, Any]:
    """The reviewer must see what the server would otherwise fill in unseen."""
    declared = action.definition.params.get("properties", {}).items()
    defaults = {
        name: part.get("default") for name, part in declared if isinstance(part, dict) and name not in arguments
    }
    filled = arguments
    for name, value in defaults.items():
        if value is not None and not action.param_errors(filled | {name: value}):
            filled = filled | {name: value}
    return filled


def _propose(agent: Agent, action: Action, params: dict[str, Any], key: str | None) -> Outcome:
    proposal = {"action": action.name, "params": params, "intent": f"Call {action.name} through the MCP gateway."}
    fingerprint = draft(agent, proposal).fingerprint
    if key is None and (earlier := _unfinished(fingerprint)):
        return outcomes.of(earlier, is_replay=True)
    with transaction.atomic():
        [answer] = propose(agent, [(f"mcp:{key or uuid4()}", proposal)])
        if isinstance(answer, Refusal):
            raise answer
        if key is None:
            Undelivered.objects.bulk_create(
                [Undelivered(fingerprint, answer.decision.id)],
                update_conflicts=True,
                unique_fields=["fingerprint"],
                update_fields=["decision"],
            )
    return outcomes.of(answer.decision, is_replay=not answer.is_new)


def _unfinished(fingerprint: str) -> Decision | None:
    rows = Undelivered.objects.select_related("decision").filter(pk__in=(fingerprint, veiled(fingerprint)))
    row = rows.order_by("decision").last()
    if row is None:
        return None
    closed_at = outcomes.chain_from(row.decision)[-1].closed_at
    return row.decision if closed_at is None or closed_at > timezone.now() - RESULT_WAITS else None


def _own_tool(agent: Agent, name: str, arguments: dict[str, Any]) -> Outcome:
    if error := next(validator_for(OWN_TOOLS[name]["inputSchema"]).iter_errors(arguments), None):
        raise Refusal(f"{error.message[-200:]}.")
    decision = _own_decision(agent, arguments["proposal_id"])
    if name == EVIDENCE:
        gather.supply(outcomes.chain_from(decision)[-1].id, arguments["evidence"])
        decision.refresh_from_db()
    return outcomes.of(decision)


def _own_decision(agent: Agent, proposal_id: str) -> Decision:
    try:
        return Decision.objects.get(id=UUID(proposal_id), agent=agent, parent=None)
    except (ValueError, Decision.DoesNotExist):
        raise Refusal("You have no proposal with that id.") from None
