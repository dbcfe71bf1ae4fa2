"""Runs the pre-check on a sample proposal. Nothing is read, stored or sent."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from decisions import access, looking, replay
from decisions.models import Decision
from decisions.replay import Stored, Treatment
from inbox.admin import outcomes, rule_cards
from inbox.admin.forms.base import Entry
from inbox.summaries import masked_row
from org.models import Person, Tenant
from policy import precheck, store
from policy.definitions import Rule
from policy.facts import Ask, Circumstances, World
from policy.rules import Ruleset
from policy.tenant_file.schema import TenantFile

RECENT = 30
FAMILIAR_SUCCESSES = 100
_EVER = datetime.min.replace(tzinfo=UTC)


class Candidate(NamedTuple):
    card: rule_cards.Card
    matched: bool
    error: str | None


class Outcome(NamedTuple):
    label: str
    tone: str
    reasons: list[str]
    reached_the_rules: bool
    candidates: list[Candidate]


def recent_decisions(person: Person) -> list[Decision]:
    judged = access.visible(person).filter(parent=None).exclude(digest="")
    found, actions = judged.only("action", "target", "created_at").order_by("-id"), store.current(person.tenant).actions
    return [masked_row(each, actions.get(each.action)) for each in found[:RECENT]]


def past(person: Person, decision_id: UUID) -> Stored | None:
    if (decision := access.find(person, decision_id)) is None:
        return None
    looking.note_decisions(person, [decision], "tried rules on a decision about you")
    tenant = person.tenant
    return next(replay.load(tenant, replay.first_prechecks(tenant, _EVER).filter(decision=decision_id)), None)


def run(
    tenant: Tenant, file: TenantFile, rules: list[Entry], sample: dict[str, Any], source: Stored | None, now: datetime
) -> Outcome:
    """With a `source`, the clock, the counters and the agent's record are those of that decision."""
    book, controls = store.in_force(tenant)
    said = {name: sample[name] for name in ("action", "params", "agent", "self_confidence")}
    if source:
        ask, known, now = replace(source.ask, **said), replay.on_trial(source.known), source.row.at
    else:
        ask = Ask(**said, key="sample", at=now)
        known = Circumstances(signers=controls.signers(book.actions[ask.action], None))
    if sample["familiar"]:
        known = known._replace(successes=max(known.successes, FAMILIAR_SUCCESSES))
    book = replace(book, ruleset=Ruleset(map(Rule.model_validate, rules)))
    result = precheck.run(book, ask, World(sample["world"]), now, known)

    treatment, policy_class = Treatment.of(result), outcomes.CLASS_OF_VERDICT.get(result.verdict)
    return Outcome(
        label=outcomes.contrasted(treatment, treatment) if result.description else "Refused before any rule",
        tone=outcomes.TONES[policy_class] if policy_class else "warning",
        reasons=result.reasons,
        reached_the_rules=result.description is not None,
        candidates=[Candidate(rule_cards.card(rule, file), matched, error) for rule, matched, error in result.trace],
    )
