"""Step 1 of the pre-check: validates a proposal and derives what it would really do."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from connectors.interface import Request
from policy.actions import Action, matches
from policy.definitions import OBSERVED, Each, Requirement
from policy.expressions import AFTER_WRITE, FOR_RECIPIENT, STRING_LITERAL, ExpressionError, Scope, expression
from policy.facts import Ask, World
from policy.rulebook import Rulebook
from receipts.canonical import digest

# Stands for the effect key in what is shown and hashed.
KEY_PLACEHOLDER = "EFFECT-KEY"
LONGEST_TARGET = 500
MOST_RECIPIENTS = 2_000
# CEL has no time or memory limit, and its loops and `replace` can be nested until they exhaust both.
AGENT_FUNCTIONS = ("has", "size", "contains", "startsWith", "endsWith", "in")


@dataclass(frozen=True, slots=True)
class Substitute:
    action: str
    params: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Invalid:
    reasons: list[str]
    waits_until: datetime | None = None  # it may yet come right
    has_lapsed: bool = False  # what it waited for did not come
    instead: Substitute | None = None


@dataclass(frozen=True, slots=True)
class Description:
    action: Action
    target: str
    amount: int
    currency: str
    people: int
    recipients: tuple[str, ...]  # those of the people who are known by name
    subject: str | None
    request: Request | None
    depends_on: dict[str, Any]
    values: Scope  # for conditions: the proposal, the world and the present time
    members: dict[str, dict[str, Any]] = field(default_factory=dict)  # of a group message: params by recipient


def validate(book: Rulebook, ask: Ask) -> Action | Invalid:
    """All that can be checked before anything is read."""
    action = book.action(ask.action, ask.agent)
    if action is None:
        return Invalid([f'There is no action named "{ask.action}".'])
    # A read outside the charter goes to a person. A write outside it goes nowhere.
    may_ask = action.is_read and ask.agent in book.charters
    if not (ask.compensates or ask.is_sequel or may_ask or in_charter(book, ask)):
        return Invalid([f"{ask.action} is outside the charter of {ask.agent}."])
    errors = action.param_errors(ask.params) or _predicate_errors(ask)
    return Invalid(errors) if errors else action


def in_charter(book: Rulebook, ask: Ask) -> bool:
    is_anyones = ask.action in book.actions or (None, ask.action) in book.drafts
    is_own_draft = not is_anyones and (ask.agent, ask.action) in book.drafts
    return matches(ask.action, book.charters.get(ask.agent, ())) or (is_own_draft and ask.agent in book.charters)


def _predicate_errors(ask: Ask) -> list[str]:
    errors = []
    for index, source in enumerate(ask.expected_effect):
        # Comments, raw strings and triple quotes could hide a call from the search below.
        bare = STRING_LITERAL.sub("\0", source)
        hides_text = "//" in bare or re.search(r"[\w\0]\0", bare)
        if hides_text or set(re.findall(r"(\w+)`?\s*\(", bare)) - set(AGENT_FUNCTIONS):
            errors.append(f"expected_effect[{index}] may use plain strings and {', '.join(AGENT_FUNCTIONS)} only.")
            continue
        try:
            expression(source, AFTER_WRITE)
        except ExpressionError as error:
            errors.append(f"expected_effect[{index}]: {error}.")
    return errors


def describe(book: Rulebook, action: Action, ask: Ask, world: World, now: datetime) -> Description | Invalid:
    if world.invalid:
        return Invalid([world.invalid])
    try:
        return _derive(book, action, ask, dict(world.records), now)
    except ExpressionError as error:
        return Invalid([f"{action.name} cannot be worked out: {error}."])


def amount_of(action: Action, ask: Ask, records: dict[str, Any]) -> int:
    return expression(action.definition.amount).value(ask.scope(world=records), int) if action.declares_amount else 0


def _derive(book: Rulebook, action: Action, ask: Ask, records: dict[str, Any], now: datetime) -> Description | Invalid:
    definition = action.definition
    amount = amount_of(action, ask, records)
    current = ask.scope(world=records, amount=amount, now=now)
    # In order, so that one requirement may guard the fields that the next one reads.
    for requirement in definition.require:
        if not expression(requirement.that).holds(current):
            return _unmet(book, requirement, ask, current, now)

    fixed = ask.scope(world=records, amount=amount, key=KEY_PLACEHOLDER)
    if definition.lookup:
        action.lookup_path(fixed)
    subject = expression(definition.subject).value(fixed, str).strip().lower() if definition.subject else None
    people, recipients = _people(book, action, fixed, subject)
    members = _members(definition.each, recipients, ask, records, amount) if definition.each else {}
    # With nothing declared, an approval depends on all that the agent reported.
    reported = (f"world.{OBSERVED}",) if action.is_cooperative and OBSERVED in records else ()
    described = Description(
        action=action,
        target=_target(action, ask, fixed),
        amount=amount,
        currency=expression(definition.currency).value(fixed, str).upper() if definition.currency else book.currency,
        people=people,
        recipients=recipients,
        subject=subject,
        request=action.request(fixed),
        depends_on={source: expression(source).value(current) for source in definition.depends_on or reported},
        values=current,
        members=members,
    )
    return Invalid([flaw]) if (flaw := _flaw(described)) else described


def _unmet(book: Rulebook, requirement: Requirement, ask: Ask, values: Scope, now: datetime) -> Invalid:
    if requirement.wait:
        ends_at = ask.at + requirement.wait
        if now < ends_at and not (requirement.unless and expression(requirement.unless).holds(values)):
            return Invalid([f"It waits for a reply or a change until {book.local_time(ends_at)}."], waits_until=ends_at)
    instead = requirement.instead
    substitute = Substitute(instead.action, expression(instead.params).value(values, dict)) if instead else None
    return Invalid([requirement.otherwise], has_lapsed=requirement.wait is not None, instead=substitute)


def _members(each: Each, recipients: tuple[str, ...], ask: Ask, records: dict[str, Any], amount: int) -> dict[str, Any]:
    if not 0 < len(recipients) <= MOST_RECIPIENTS:
        raise ExpressionError(f"a group message has 1 to {MOST_RECIPIENTS:,} recipients, not {len(recipients):,}")
    params = expression(each.params, FOR_RECIPIENT)
    members = {to: params.value(ask.scope(world=records, amount=amount, recipient=to), dict) for to in recipients}
    if len({digest(one) for one in members.values()}) < len(members):
        raise ExpressionError(f"`{each.params}` gives two recipients the same params")
    return members


def foreseen_target(action: Action, ask: Ask) -> str | None:
    """The target of a valid proposal, if it can be told before anything is read."""
    try:
        target = _target(action, ask, ask.scope())
    except ExpressionError:
        return None
    return target if _is_fit_target(target) else None


def _is_fit_target(target: str) -> bool:
    return 0 < len(target) <= LONGEST_TARGET and "\0" not in target


def _target(action: Action, ask: Ask, values: Scope) -> str:
    source = action.definition.target
    return expression(source).value(values, str) if source else f"{ask.action}:{digest(ask.params)[:16]}"


def _people(book: Rulebook, action: Action, values: Scope, subject: str | None) -> tuple[int, tuple[str, ...]]:
    each = action.definition.each
    source = each.of if each else action.definition.people
    named = expression(source).value(values)
    if type(named) is int and not each:
        return named, (subject,) if subject else ()
    if not isinstance(named, list) or not all(isinstance(name, str) for name in named):
        raise ExpressionError(f"`{source}` did not give {'' if each else 'a number or '}a list of names")
    closure = book.directory.closure(named)
    return len(closure), closure


def _flaw(described: Description) -> str | None:
    if not _is_fit_target(described.target):
        return f"The target must be text of 1 to {LONGEST_TARGET} characters."
    if described.subject and (len(described.subject) > 254 or "\0" in described.subject):
        return "The subject is not an email address."
    if not re.fullmatch("[A-Z]{3}", described.currency):
        return "The currency must be a three-letter code."
    return "The number of people affected cannot be negative." if described.people < 0 else None
