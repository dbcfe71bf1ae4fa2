"""Hypothesis strategies for the pure pre-check."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from hypothesis import strategies as st

from policy import precheck
from policy.actions import Action
from policy.definitions import ActionDefinition, Gate, Rule, Standing
from policy.directory import Directory
from policy.facts import Ask, Circumstances, World
from policy.rulebook import Rulebook
from policy.rules import Ruleset
from tests.support.tenant_file import params

NOON = datetime(2031, 6, 2, 12, tzinfo=UTC)
BROKEN = "world.order.absent > 0"
CONDITIONS = [None, "true", "false", "amount > 100", "amount <= 100", 'agent == "bot"', BROKEN]
STANDING = Standing.model_validate({"id": "s", "actions": ["*"], "total": 500, "per": "P1D", "until": "2099-01-01"})
OWNER = {"person": "p", "owner": True, "groups": [], "attested": True}


@dataclass(frozen=True)
class Case:
    definition: ActionDefinition
    rules: tuple[Rule, ...]
    cents: int
    self_confidence: float | None
    known: Circumstances

    def but(self, **changes):
        return replace(self, **changes)

    def run(self):
        action = Action(UUID(int=1), "order.act", 1, self.definition)
        gates = {"desk": Gate(reviewers="leads"), "money": Gate(reviewers="finance")}
        book = Rulebook(
            UUID(int=2), 1, "UTC", "USD", 5_000_000, 100_000, Directory({}), {"bot": ("*",)}, {},
            {action.name: action}, gates, Ruleset(self.rules), (STANDING,),
        )  # fmt: skip
        ask = Ask(action.name, {"cents": self.cents}, "bot", "key", NOON, self_confidence=self.self_confidence)
        return precheck.run(book, ask, World({"order": {}}), NOON, self.known)


def mostly(usual, *unusual):
    """Weighted toward the value that lets an action run alone, or few cases would test that branch."""
    return st.sampled_from([usual] * 4 * len(unusual) + list(unusual))


def rules(rule_id):
    obligations = st.dictionaries(st.just("quorum"), st.integers(1, 3)) | st.sampled_from(
        [
            {"always_ask": True},
            {"window": "PT1M"},
            {"window": "PT1H"},
            {"expiry": "PT5M"},
            {"on_expiry": "expire"},
            {"route": "money"},
            {"route": "desk"},
            {"min_confidence": 0.9},
            {"max_blast_radius": 0.1},
        ]
    )
    return st.builds(
        lambda policy_class, when, glob, more: Rule.model_validate(
            {"id": rule_id, "actions": [glob], "class": policy_class, "when": when, "reason": rule_id} | more
        ),
        mostly("AUTONOMOUS", None, "PROPOSE_CONFIRM", "HUMAN_ONLY", "DENY"),
        st.sampled_from(CONDITIONS),
        mostly("order.*", "other.*"),
        st.just({}) | obligations,
    )


definitions = st.builds(
    lambda reversibility, visibility, compensator: ActionDefinition.model_validate(
        {"title": "Act", "gate": "desk", "params": params(cents={"type": "integer"}), "target": '"order:1"'}
        | {"amount": "params.cents", "reversibility": reversibility, "visibility": visibility}
        | {"compensator": compensator}
    ),
    mostly(0.0, 0.3, 0.6, 1.0),
    mostly("person", "team", "public"),
    mostly({"action": "order.act", "params": "params"}, "irreversible"),
)

circumstances = st.builds(
    lambda **fields: Circumstances(**fields),
    floor=mostly("AUTONOMOUS", "PROPOSE_CONFIRM", "HUMAN_ONLY"),
    asked=mostly(False, True),
    edited=mostly(False, True),
    precedents=mostly((), ("It already went out.",)),
    requested_by=mostly(None, "person"),
    switch=mostly("NORMAL", "CONFIRM_ALL", "HALT"),
    graduation=mostly("AUTONOMOUS", "PROPOSE"),
    clamp=mostly("", "overconfident", "bad_labels"),
    successes=mostly(50, 0, 2, 3),
    signers=st.sampled_from([{}, {}, {"s": [OWNER]}]),
)

cases = st.builds(
    Case,
    definitions,
    st.integers(0, 4).flatmap(lambda count: st.tuples(*(rules(f"r{n}") for n in range(count)))),
    mostly(50, 0, 400, 200_000),
    mostly(0.95, None, 0.2, 0.8),
    circumstances,
)
