"""Sample: draws spot checks (G6) from what ran with nobody asked."""

from collections.abc import Sequence
from random import SystemRandom
from typing import TYPE_CHECKING

from decisions.models import Decision, SpotCheck

if TYPE_CHECKING:
    from decisions.batch import Batch

# An agent must not be able to tell which of its actions will be looked at.
chance = SystemRandom()


def draw(batch: "Batch", closed: Sequence[Decision]) -> None:
    for decision in closed:
        # After a restore, a person may say that one happened which has no pre-check.
        if decision.succeeded and decision.action_version_id and not (decision.asked or decision.parent_id):
            gate = batch.action(decision).definition.audit
            if gate and chance.random() < batch.book(decision).gate(gate).sample:
                batch.insert(
                    SpotCheck(decision_id=decision.id, tenant_id=decision.tenant_id, gate=gate, drawn_at=batch.now)
                )
