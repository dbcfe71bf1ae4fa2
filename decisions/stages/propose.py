"""Propose: stores what an agent asks for, once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import IntegrityError, OperationalError, transaction
from psycopg.errors import DeadlockDetected, UniqueViolation

from decisions import faults, veils, wakeups
from decisions.batch import Batch
from decisions.invariants import MAY_HAVE_A_DUPLICATE
from decisions.models import Decision, ProposalKey
from decisions.overload import Load
from decisions.refusals import KeyReused, Refusal
from decisions.sharing import Shared
from org.compiled import Compiled, Given, among, looked_up
from org.models import Agent
from policy import store
from receipts.canonical import digest

RACES_ALLOWED = 5
_KEYS = looked_up(ProposalKey.objects.filter(agent=Given("agent")), "key", "keys")
_DUPLICATES = Decision.objects.filter(among("fingerprint", "fingerprints"), MAY_HAVE_A_DUPLICATE)
_used_keys, _still_open = Compiled(lambda: _KEYS.select_related("decision")), Compiled(_DUPLICATES.all)
# Nearly every proposal is new, and this says so in one narrow statement.
_seen = Compiled(lambda: _KEYS.values_list("decision").union(_DUPLICATES.values_list("id"), all=True))


@dataclass(frozen=True)
class Accepted:
    decision: Decision
    is_new: bool


# These may differ each time that one proposal is sent.
OF_THE_CALL = ("claim_id", "observed")
Keyed = Sequence[tuple[str, dict[str, Any]]]
Claiming = Callable[[Batch, Decision, str], None]


def draft(agent: Agent, proposal: dict[str, Any], **fields: Any) -> Decision:
    """An unsaved decision for a proposal of the right shape."""
    rest = {name: part for name, part in proposal.items() if name not in OF_THE_CALL}
    action, params, case = rest.pop("action"), rest.pop("params"), rest.pop("case", None) or ""
    repeat_hash = digest([str(agent.tenant_id), action, params])
    return Decision(
        tenant_id=agent.tenant_id,
        agent=agent,
        action=action,
        params=params,
        intent=rest.pop("intent"),
        case=case,
        after=sorted({UUID(each) for each in rest.pop("after", None) or ()}),
        proposal=rest,
        repeat_hash=repeat_hash,
        fingerprint=digest([repeat_hash, str(agent.id), case, str(fields.get("parent_id", ""))]),
        **fields,
    )


def propose(agent: Agent, proposals: Keyed, claiming: Claiming | None = None) -> list[Accepted | Refusal]:
    """Takes (idempotency key, proposal) pairs, and answers each in order.

    `claiming` is given each new one that has a `claim_id`, before the commit.
    """
    return _propose_together((agent.id, agent.tenant.stamp, claiming), (agent, proposals, claiming))


@Shared
def _propose_together(requests: Sequence[tuple[Agent, Keyed, Claiming | None]]) -> list[list[Accepted | Refusal]]:
    agent, _, claiming = requests[0]
    answers = iter(_despite_races(agent, [each for _, proposals, _ in requests for each in proposals], claiming))
    return [list(islice(answers, len(proposals))) for _, proposals, _ in requests]


def _despite_races(agent: Agent, proposals: Keyed, claiming: Claiming | None) -> list[Accepted | Refusal]:
    for _ in range(RACES_ALLOWED):
        try:
            return _store(agent, proposals, claiming)
        except (IntegrityError, OperationalError) as error:
            # The same key or proposal arrived on another connection first. Looking again finds it.
            if not isinstance(error.__cause__, UniqueViolation | DeadlockDetected):
                raise
    return _store(agent, proposals, claiming)


@transaction.atomic
def _store(agent: Agent, proposals: Keyed, claiming: Claiming | None) -> list[Accepted | Refusal]:
    drafts = [draft(agent, proposal) for _, proposal in proposals]
    given = {form: key for key, _ in proposals for form in (key, veils.spent(agent.id, key))}
    wanted = {"agent": agent.id, "keys": given, "fingerprints": [each.fingerprint for each in drafts]}
    any_seen = bool(_seen(**wanted))
    keys = {given[row.key]: row for row in _used_keys(**wanted)} if any_seen else {}
    still_open = {decision.fingerprint: decision for decision in _still_open(**wanted)} if any_seen else {}

    faults.reach("propose.looked")
    claims = any(proposal.get("claim_id") for _, proposal in proposals)
    batch, load = Batch([], store.hold_current([agent.tenant_id]) if claims else {}), Load(store.current(agent.tenant))
    answers: list[Accepted | Refusal] = []
    for (key, proposal), fresh in zip(proposals, drafts, strict=True):
        said = {name: part for name, part in proposal.items() if name not in ("params", *OF_THE_CALL)}
        body_hash = digest([fresh.repeat_hash, said])
        known = keys.get(key)
        if known is None and fresh.fingerprint not in still_open and (overloaded := load.admit(fresh)):
            answers.append(overloaded)
        elif known is None:
            decision = still_open.setdefault(fresh.fingerprint, fresh)
            if decision is fresh:
                decision.practice = _is_under_shadow(agent, decision.action)
                if (facts := proposal.get("observed")) is not None:
                    decision.observed = {"facts": facts, "at": batch.now.isoformat()}
                batch.open(decision)
                if claiming and proposal.get("claim_id"):
                    claiming(batch, decision, proposal["claim_id"])
            keys[key] = ProposalKey(agent=agent, key=key, body_hash=body_hash, decision=decision)
            batch.insert(keys[key])
            answers.append(Accepted(decision, is_new=decision is fresh))
        elif known.body_hash in (body_hash, ""):  # an erased proposal can't be compared
            answers.append(Accepted(known.decision, is_new=False))
        else:
            answers.append(KeyReused("This key was used for a different proposal. Give each proposal its own."))
    batch.finish()
    if batch.leaves_work:
        wakeups.after_commit()
    return answers


def _is_under_shadow(agent: Agent, name: str) -> bool:
    """Settled now, since the pre-check may be put off until the switch has come down."""
    book, controls = store.in_force(agent.tenant)
    action = book.action(name, agent.name)
    return "SHADOW" in controls.levels(agent.name, action.definition.connection if action else None)
