"""The pre-check: a pure function from a rulebook and stored facts to a verdict with its reasons."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from policy.blast_radius import BlastRadius, blast_radius
from policy.definitions import Class, strictest
from policy.describe import Description, Invalid, describe, validate
from policy.facts import Ask, World
from policy.rulebook import Rulebook
from policy.rules import Evaluation, Resolution
from receipts.canonical import digest


class Verdict(StrEnum):
    EXECUTE = "EXECUTE"
    ROUTE_PROPOSE = "ROUTE_PROPOSE"
    DEFER = "DEFER"
    REJECT = "REJECT"
    ANOMALY = "ANOMALY"


@dataclass(frozen=True, slots=True)
class Circumstances:
    """What Sayso's own records add to the facts."""

    floor: Class = Class.AUTONOMOUS  # the class at the last pre-check, which may only rise (I3)
    rejected_for: str | None = None  # a reviewer's reason for rejecting this same proposal within a day
    precedents: tuple[str, ...] = ()  # recent history that a person must see


@dataclass(frozen=True, slots=True)
class Precheck:
    verdict: Verdict
    policy_class: Class | None
    reasons: list[str]
    description: Description | None = None
    trace: list[Evaluation] = field(default_factory=list)
    basis: dict[str, Any] | None = None  # all that an approval is bound to
    digest: str | None = None
    scores: dict[str, Any] = field(default_factory=dict)
    quorum: int = 1
    needs_owner: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "outcome": self.verdict.value,
            "class": self.policy_class and self.policy_class.value,
            "reasons": self.reasons,
            "rule_evaluations": [
                {"rule": rule.id, "class": rule.policy_class.value, "matched": matched, "error": error}
                for rule, matched, error in self.trace
            ],
            "basis": self.basis,
            "digest": self.digest,
            "scores": self.scores,
            "quorum": self.quorum,
            "needs_owner": self.needs_owner,
        }


def examine(book: Rulebook, ask: Ask, world: World, now: datetime) -> Description | Precheck:
    """The first half: what the proposal would do, or the verdict if it can go no further."""
    found = validate(book, ask)
    if not isinstance(found, Invalid):
        if world.unreadable:
            return Precheck(Verdict.DEFER, None, [f"Waiting for a fresh read. {world.unreadable}"])
        described = describe(book, found, ask, world, now)
        if not isinstance(described, Invalid):
            return described
        found = described
    return Precheck(Verdict.REJECT, Class.DENY, found.reasons)


def judge(
    book: Rulebook, ask: Ask, world: World, now: datetime, described: Description, known: Circumstances
) -> Precheck:
    """The second half: who must say so. `known` is looked up from what the first half found."""
    action = described.action
    values = ask.scope(world=dict(world.records), amount=described.amount, now=now)
    resolution = book.ruleset.resolve(action.name, values)
    policy_class = strictest(resolution.policy_class, known.floor, Class.PROPOSE_CONFIRM)
    reasons = _rule_reasons(resolution)
    radius = _blast_radius(book, described)
    quorum, quorum_reasons = _quorum(book, described, radius)

    if policy_class is Class.DENY:
        verdict = Verdict.REJECT
    elif policy_class is Class.HUMAN_ONLY:
        verdict = Verdict.ANOMALY
        reasons.append("Only a person does this, and no person asked for it.")
    elif known.rejected_for is not None:
        verdict = Verdict.REJECT
        reasons = [f"A reviewer rejected this within the last day. Do not retry. {known.rejected_for}".strip()]
    elif ask.compensates:
        verdict, quorum = Verdict.EXECUTE, 0
        reasons = ["It reverses an action that was authorized."]
    else:
        verdict = Verdict.ROUTE_PROPOSE
        if resolution.policy_class is Class.AUTONOMOUS or not reasons:
            reasons = ["Nothing allows this to run alone, so a person decides."]
        reasons += [*quorum_reasons, *known.precedents]

    basis = _basis(book, ask, described, resolution)
    return Precheck(
        verdict,
        policy_class,
        reasons,
        described,
        resolution.trace,
        basis,
        digest(basis),
        {"blast_radius": radius._asdict()},
        quorum,
        needs_owner=bool(quorum) and radius.needs_two_and_an_owner,
    )


def _rule_reasons(resolution: Resolution) -> list[str]:
    return [
        f"{rule.reason} (Rule {rule.id} could not be checked, so it applies.)" if error else rule.reason
        for rule, _, error in resolution.winners
    ]


def _blast_radius(book: Rulebook, described: Description) -> BlastRadius:
    definition = described.action.definition
    return blast_radius(
        people=described.people,
        headcount=book.headcount,
        reversibility=definition.reversibility,
        amount=described.amount,
        money_ref=book.money_ref if described.currency == book.currency else None,
        visibility=definition.visibility,
    )


def _quorum(book: Rulebook, described: Description, radius: BlastRadius) -> tuple[int, list[str]]:
    if radius.needs_two_and_an_owner:
        return 2, ["Its impact is critical, so it needs two approvals, one of them an owner's."]
    if book.quorum_limit is not None and abs(described.amount) > book.quorum_limit:
        return 2, ["The amount is over the limit for one person, so it needs two approvals."]
    return 1, []


def _basis(book: Rulebook, ask: Ask, described: Description, resolution: Resolution) -> dict[str, Any]:
    action, request = described.action, described.request
    return {
        "tenant": str(book.tenant_id),
        "action": {"name": action.name, "version": action.version},
        "params": ask.params,
        "target": described.target,
        "amount": {"minor_units": described.amount, "currency": described.currency},
        "people": {"count": described.people, "subject": described.subject},
        "request": request and asdict(request) | {"address": book.addresses[action.definition.connection or ""]},
        "after": list(ask.after),
        "depends_on": described.depends_on,
        "evidence": list(ask.evidence),
        # Rewording a reason, or widening a rule to other actions, changes nothing for this one.
        "rules": {
            rule.id: {key: value for key, value in rule.as_json().items() if key not in ("id", "actions", "reason")}
            for rule, matched, _ in resolution.trace
            if matched
        },
    }
