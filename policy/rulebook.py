"""All that a pre-check needs to know of one tenant at one revision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from uuid import UUID
from zoneinfo import ZoneInfo

from policy.actions import Action, matches
from policy.definitions import Budgets, Class, Gate, Quota, Standing
from policy.directory import Directory
from policy.notifications import Notifications
from policy.routines.definitions import Routine
from policy.rules import Ruleset

OWNERS_GATE = Gate()


@dataclass(frozen=True)
class Rulebook:
    tenant_id: UUID
    revision: int
    timezone: str
    currency: str
    money_ref: int | None
    quorum_limit: int | None
    directory: Directory
    charters: Mapping[str, tuple[str, ...]]  # of the active agents
    addresses: Mapping[str, str]  # of the connections that run actions
    actions: Mapping[str, Action]
    gates: Mapping[str, Gate]
    ruleset: Ruleset
    standing: tuple[Standing, ...] = ()
    budgets: Budgets = field(default_factory=Budgets)
    quotas: Mapping[str, Quota] = field(default_factory=dict)  # the budgets', or else the providers' own
    # By connection: the name of a further quota, a pattern for the paths that draw on it, and whether rereads do.
    lanes: Mapping[str, Sequence[tuple[str, str, bool]]] = field(default_factory=dict)
    agent_managers: Mapping[str, str] = field(default_factory=dict)
    security_contact: str | None = None
    reauth_above: int | None = None
    notifications: Notifications = field(default_factory=Notifications)
    routines: Mapping[str, Routine] = field(default_factory=dict)  # of the agents that run inside Sayso
    drafts: Mapping[tuple[str | None, str], Action] = field(default_factory=dict)  # by agent, if any, and name

    def action(self, name: str, agent: str) -> Action | None:
        """A connection's draft says that its tool has changed, so it comes first. An agent's own comes last."""
        return self.drafts.get((None, name)) or self.actions.get(name) or self.drafts.get((agent, name))

    def gate(self, name: str | None) -> Gate:
        """A gate that was never named, or has since been dropped, falls to the owners."""
        return self.gates.get(name or "", OWNERS_GATE)

    @cached_property
    def conditions(self) -> tuple[str | None, ...]:
        """Of every rule, standing authorization and requirement."""
        required = (each.that for action in self.actions.values() for each in action.definition.require)
        return (*(rule.when for rule in self.ruleset.rules), *(standing.when for standing in self.standing), *required)

    def may_run_alone(self, action: str) -> bool:
        """Whether any rule or standing authorization could let it. Only a pre-check says whether one does."""
        is_allowed = any(rule.policy_class is Class.AUTONOMOUS for rule in self.ruleset.candidates(action))
        return is_allowed or any(matches(action, each.actions) for each in self.standing)

    def first_gate(self, kind: str) -> str | None:
        return min((name for name, gate in self.gates.items() if gate.kind == kind), default=None)

    def is_credit(self, action: str) -> bool:
        return action in self.actions and self.gate(self.actions[action].definition.gate).kind == "G2"

    def is_over(self, limit: int | None, amount: int, currency: str) -> bool:
        """An amount in another currency can't be compared, so it is over any limit."""
        return limit is not None and amount != 0 and (abs(amount) > limit or currency != self.currency)

    def local_time(self, moment: datetime) -> str:
        """For a sentence that is stored, and so can't follow its reader's zone."""
        local = moment.astimezone(ZoneInfo(self.timezone))
        return f"{local:%H:%M %Z} on {local.day} {local:%b}"
