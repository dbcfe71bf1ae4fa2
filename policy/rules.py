"""Resolves a ruleset. The strictest matching rule wins, order means nothing, and an error never loosens."""

from collections.abc import Iterable
from typing import NamedTuple

from policy.actions import matches
from policy.definitions import STRICTNESS, Class, Rule
from policy.expressions import Expression, ExpressionError, Scope, expression

_BY_RANK = tuple(Class)


class Evaluation(NamedTuple):
    rule: Rule
    matched: bool
    error: str | None = None


class Resolution(NamedTuple):
    policy_class: Class
    winners: list[Evaluation]  # the matching rules of that class; none when it is the default
    trace: list[Evaluation]


class Ruleset:
    def __init__(self, rules: Iterable[Rule], version: int = 0) -> None:
        self.version = version
        self.rules = sorted(rules, key=lambda rule: rule.id)
        self._by_action: dict[str, list[tuple[Rule, Expression | None]]] = {}

    def candidates(self, action: str) -> list[tuple[Rule, Expression | None]]:
        if (found := self._by_action.get(action)) is None:
            found = self._by_action[action] = [
                (rule, expression(rule.when) if rule.when else None)
                for rule in self.rules
                if matches(action, rule.actions)
            ]
        return found

    def resolve(self, action: str, values: Scope) -> Resolution:
        trace: list[Evaluation] = []
        winners: list[Evaluation] = []
        highest = -1
        for rule, condition in self.candidates(action):
            try:
                evaluation = Evaluation(rule, condition is None or condition.holds(values))
            except ExpressionError as error:
                evaluation = Evaluation(rule, rule.policy_class is not Class.AUTONOMOUS, str(error))
            trace.append(evaluation)
            if evaluation.matched and rule.policy_class and (rank := STRICTNESS[rule.policy_class]) >= highest:
                winners = [*winners, evaluation] if rank == highest else [evaluation]
                highest = rank
        return Resolution(_BY_RANK[highest] if winners else Class.PROPOSE_CONFIRM, winners, trace)
