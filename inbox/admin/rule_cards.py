"""Rules as pages show them: alone, or as the difference between two rulesets."""

from collections.abc import Iterable
from typing import NamedTuple

from inbox.admin import drafts, outcomes
from inbox.admin.forms.base import Entry
from inbox.admin.sentences import sentence
from policy.definitions import Rule
from policy.mistakes import Mistake
from policy.tenant_file.schema import TenantFile


class Card(NamedTuple):
    rule: Rule
    sentence: str
    label: str
    tone: str
    problems: list[str]


class Difference(NamedTuple):
    name: str
    before: Card | None
    after: Card | None

    @property
    def only_in_examples(self) -> bool:
        if not (self.before and self.after):
            return False
        return self.before.rule.model_copy(update={"examples": self.after.rule.examples}) == self.after.rule


def card(rule: Rule, file: TenantFile, mistakes: Iterable[Mistake] = ()) -> Card:
    label, tone = "Adds a safeguard", "neutral"
    if rule.policy_class:
        label, tone = outcomes.CLASSES[rule.policy_class], outcomes.TONES[rule.policy_class]
    return Card(rule, sentence(rule, file), label, tone, [_problem(mistake) for mistake in mistakes])


def cards(rules: Iterable[Entry], file: TenantFile, *, check: bool = False) -> list[Card]:
    parsed = map(Rule.model_validate, rules)
    return [card(rule, file, drafts.mistakes_in(rule, file) if check else ()) for rule in parsed]


def differences(before: list[Entry], after: list[Entry], file: TenantFile) -> list[Difference]:
    old, new = ({rule["id"]: rule for rule in rules} for rules in (before, after))

    def side(entry: Entry | None) -> Card | None:
        return card(Rule.model_validate(entry), file) if entry else None

    changed = (name for name in sorted(old | new) if old.get(name) != new.get(name))
    return [Difference(name, side(old.get(name)), side(new.get(name))) for name in changed]


def _problem(mistake: Mistake) -> str:
    match mistake.place:
        case ("examples", int(index)):
            return f"Example {index + 1} fails: {mistake.problem}"
    return mistake.problem
