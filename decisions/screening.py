"""G4 for suspected instructions: nobody can approve until a person has looked at the text and cleared it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from decisions import approvals, attention
from decisions.batch import Batch
from decisions.cases import nearness
from decisions.models import Decision, Escalation
from decisions.states import Block
from org.compiled import Compiled, among
from policy import injection
from policy.facts import Ask, World
from receipts.canonical import digest

MOST_SHOWN = 10
_AGENTS_PROSE = ("rationale", "what_would_make_me_wrong", "alternatives", "urgency", "purpose")


def suspected(decision: Decision, ask: Ask, world: World) -> list[dict[str, str]]:
    said = {"params": decision.params, "intent": decision.intent, "case": decision.case}
    said |= {name: decision.proposal.get(name) for name in _AGENTS_PROSE}
    found = injection.suspected(said, {"world": dict(world.records), "evidence": ask.evidence})
    return sorted(found, key=lambda each: digest(each["text"]) in decision.cleared)[:MOST_SHOWN]


@Compiled
def _open_flags() -> QuerySet[Escalation, Any]:
    near = Q(among("decision__case", "cases")) | Q(among("decision__target", "targets"))
    found = Escalation.objects.filter(near, among("tenant", "tenants"), kind=Escalation.Kind.SECURITY, settled_at=None)
    return found.values_list("tenant", "decision__case", "decision__agent", "decision__target")


class Flags:
    """The open security items near some decisions, each given with its target."""

    def __init__(self, targeted: Sequence[tuple[Decision, str]]) -> None:
        rows = _open_flags(**nearness(targeted)) if targeted else []
        self._cases = {(tenant_id, case) for tenant_id, case, _, _ in rows if case}
        self._targets = {(agent_id, target) for _, _, agent_id, target in rows}

    def bear_on(self, decision: Decision, target: str) -> bool:
        return (decision.tenant_id, decision.case) in self._cases or (decision.agent_id, target) in self._targets


def raise_if_new(batch: Batch, decision: Decision, found: Sequence[Mapping[str, Any]]) -> None:
    if Block.SECURITY in decision.blocked_by or set(_marks(found)) <= set(decision.cleared):
        return
    decision.blocked_by = [Block.SECURITY, *decision.blocked_by]
    if decision.is_stoppable:  # whoever approved had not seen this
        approvals.void(batch, approvals.live(batch, decision))
    summary = "Some of its text looks like instructions meant for the agent."
    kind = Escalation.Kind.SECURITY
    addressee = attention.addressee(batch.book(decision), decision, kind)
    batch.note(decision, "security.flagged", summary)
    alike = digest([decision.case, sorted(set(_marks(found)))]) if decision.case else ""
    batch.alert(decision.tenant_id, kind, alike, summary, decision_id=decision.id, addressee=addressee)


def clear(batch: Batch, decision: Decision) -> None:
    """Covers the passages found so far. The decision still goes to a person, with them flagged."""
    decision.cleared = sorted({*decision.cleared, *passages(batch, decision)})
    decision.blocked_by = [each for each in decision.blocked_by if each != Block.SECURITY]
    batch.save(decision)


def passages(batch: Batch, decision: Decision) -> set[str]:
    return set(_marks(batch.shown_precheck(decision).result.get("review", {}).get("suspected", ())))


def _marks(found: Sequence[Mapping[str, Any]]) -> list[str]:
    return [digest(each["text"]) for each in found]
