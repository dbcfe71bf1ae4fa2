"""Resolves a ruleset. The strictest matching rule wins, order means nothing, and an error never loosens."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from policy.actions import matches
from policy.definitions import Class, Rule, strictest
from policy.expressions import ExpressionError, Scope, expression, truth_bits

PATTERNS_REMEMBERED = 256


class Evaluation(NamedTuple):
    rule: Rule
    matched: bool
    error: str | None = None


class Resolution(NamedTuple):
    policy_class: Class
    winners: Sequence[Evaluation]  # the matching rules of that class; none when it is the default
    trace: Sequence[Evaluation]

    @classmethod
    def of(cls, trace: Sequence[Evaluation]) -> "Resolution":
        classes = [rule.policy_class for rule, matched, _ in trace if matched and rule.policy_class]
        if not classes:
            return cls(Class.PROPOSE_CONFIRM, (), trace)
        highest = strictest(*classes)
        return cls(highest, tuple(each for each in trace if each.matched and each.rule.policy_class is highest), trace)


class _Candidates:
    """One action's rules. Crossing into CEL costs more than a condition does, so all are asked at once."""

    def __init__(self, rules: list[Rule]) -> None:
        self.rules = rules
        self._ask_all = truth_bits([rule.when or "true" for rule in rules])
        self._from_bits = lru_cache(PATTERNS_REMEMBERED)(self._read_bits)

    def resolve(self, values: Scope) -> Resolution:
        bits = self._ask_all(values)
        if bits is None:
            return Resolution.of(tuple(_ask_one(rule, values) for rule in self.rules))
        return self._from_bits(bits)

    def _read_bits(self, bits: int) -> Resolution:
        return Resolution.of(tuple(Evaluation(rule, bool(bits >> place & 1)) for place, rule in enumerate(self.rules)))


def _ask_one(rule: Rule, values: Scope) -> Evaluation:
    try:
        return Evaluation(rule, expression(rule.when or "true").holds(values))
    except ExpressionError as error:
        return Evaluation(rule, rule.policy_class is not Class.AUTONOMOUS, str(error))


class Ruleset:
    def __init__(self, rules: Iterable[Rule], version: int = 0) -> None:
        self.version = version
        self.rules = sorted(rules, key=lambda rule: rule.id)
        self._by_action: dict[str, _Candidates] = {}

    def candidates(self, action: str) -> list[Rule]:
        return self._indexed(action).rules

    def resolve(self, action: str, values: Scope) -> Resolution:
        return self._indexed(action).resolve(values)

    def _indexed(self, action: str) -> _Candidates:
        if (found := self._by_action.get(action)) is None:
            found = self._by_action[action] = _Candidates(
                [rule for rule in self.rules if matches(action, rule.actions)]
            )
        return found
