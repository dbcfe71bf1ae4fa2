"""Checks rules and standing authorizations against the actions that they name."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from policy.actions import matches, matching
from policy.definitions import Example, Rule, Standing
from policy.expressions import BEFORE_WRITE, ExpressionError, expression, scope
from policy.linting import lint
from policy.mistakes import Mistake, Place, unknown
from policy.tenant_file.gate_checks import gate_of_kind
from policy.tenant_file.schema import TenantFile

# So that an example with no `at` gives the same answer on every day.
EXAMPLE_TIME = datetime(2030, 1, 2, 12, tzinfo=UTC)


def glob_mistakes(place: Place, globs: Sequence[str], file: TenantFile) -> Iterator[Mistake]:
    for index, glob in enumerate(globs):
        if glob not in file.actions and not any(matches(name, (glob,)) for name in file.actions):
            yield Mistake((*place, "actions", index), unknown("action", glob, file.actions))


def condition_mistakes(place: Place, entry: Rule | Standing, file: TenantFile) -> Iterator[Mistake]:
    yield from glob_mistakes(place, entry.actions, file)
    covered = [file.actions[name] for name in matching(file.actions, entry.actions)]
    sources: list[tuple[Place, str | None, type | None]] = [(("when",), entry.when, bool)]
    if isinstance(entry, Rule):
        sources.append((("quiet_hours", "unless"), entry.quiet_hours.unless if entry.quiet_hours else None, bool))
        sources.append((("limit", "each"), entry.limit.each if entry.limit else None, None))
    schemas, reads = [action.params for action in covered], {name for action in covered for name in action.record_names}
    for within, source, kind in sources if covered else ():
        if source and (problem := lint(source, BEFORE_WRITE, schemas=schemas, reads=reads, kind=kind, certain=True)):
            yield Mistake((*place, *within), problem)


def rule_mistakes(place: Place, rule: Rule, file: TenantFile) -> Iterator[Mistake]:
    mistakes = list(condition_mistakes(place, rule, file))
    yield from mistakes
    if rule.route and rule.route not in file.gates:
        yield Mistake((*place, "route"), unknown("gate", rule.route, file.gates))
    if rule.consult:
        yield from gate_of_kind((*place, "consult", "gate"), rule.consult.gate, "G5", file)
    if not rule.substance().keys() - {"when"}:
        yield Mistake((*place, "class"), "a rule needs a `class`, or an obligation such as `quorum`")
    for index, example in enumerate(() if mistakes else rule.examples):
        if problem := _example_problem(rule, example, file):
            yield Mistake((*place, "examples", index), problem)


def _example_problem(rule: Rule, example: Example, file: TenantFile) -> str | None:
    action = file.actions.get(example.action)
    if action is None:
        return unknown("action", example.action, file.actions)
    now = example.at or EXAMPLE_TIME
    values = {"params": example.params, "world": example.world, "agent": example.agent, "now": now}
    try:
        matched = matches(example.action, rule.actions)
        if matched and rule.when:
            amount = expression(action.amount).value(scope(**values), int) if "amount" in rule.when else 0
            matched = expression(rule.when).holds(scope(**values, amount=amount))
    except ExpressionError as error:
        return str(error)
    if matched == example.matches:
        return None
    return "the rule should match this, and does not" if example.matches else "the rule should not match this, and does"
