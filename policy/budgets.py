"""Budgets and caps. Each is a meter over a rolling period, on which a decision makes a draw."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from policy.actions import matches
from policy.definitions import Rule, Standing
from policy.describe import Description
from policy.expressions import ExpressionError, expression
from policy.facts import Ask, Circumstances
from policy.paths import split_connection
from policy.rulebook import Rulebook

DAY, MONTH = timedelta(days=1), timedelta(days=30)
OUTREACH_PER_HEAD = 4
NEARLY_SPENT = 0.9
FAR_OVER = 1.2


class Purse(StrEnum):
    MODEL = "model"
    OUTREACH = "outreach"
    ENVELOPE = "envelope"
    RULE = "rule"
    STANDING = "standing"
    QUOTA = "quota"


class Draw(NamedTuple):
    purse: Purse
    name: str
    amount: int
    limit: int
    per: timedelta
    whose: str = ""  # when each person or value has a meter of its own

    @property
    def meter(self) -> str:
        whose = sha256(self.whose.encode()).hexdigest()[:32] if self.whose else ""
        return f"{self.purse}/{self.name}/{whose}"

    def total(self, known: Circumstances) -> int:
        """What its meter would show with this draw on it."""
        return int(known.usage.get(self.meter, (0,))[0]) + self.amount

    def frees_at(self, known: Circumstances, now: datetime) -> datetime:
        _, moment = known.usage.get(self.meter, (0, None))
        return datetime.fromisoformat(moment) if moment else now + self.per


class Alert(NamedTuple):
    """Something for /attention that is about the tenant, not about one decision."""

    kind: str
    key: str
    summary: str


@dataclass
class Assessment:
    refusals: list[str] = field(default_factory=list)
    waits: list[tuple[datetime, str]] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # a person must look
    alerts: list[Alert] = field(default_factory=list)
    short: set[Purse] = field(default_factory=set)
    at_claim: list[Draw] = field(default_factory=list)
    at_once: list[Draw] = field(default_factory=list)


def possible_draws(book: Rulebook, ask: Ask, described: Description) -> Iterator[Draw]:
    """Every draw that the pre-check might weigh, so that their meters can be read first."""
    yield from _model(book, ask, described)
    yield from _outreach(book, described)
    yield from _envelopes(book, described)
    yield from _counters(book.ruleset.candidates(ask.action), described)
    for standing in book.standing:
        if matches(ask.action, standing.actions):
            yield from standing_draws(standing, described.amount)


def shared_draws(book: Rulebook) -> Iterator[Draw]:
    """An empty draw on each budget that the whole tenant shares, with which to read its meter."""
    for name, envelope in book.budgets.envelopes.items():
        yield Draw(Purse.ENVELOPE, name, 0, envelope.total, envelope.per)
    yield from model_draws(book, 0)
    if any(action.definition.outreach for action in book.actions.values()):
        yield _daily_outreach(book, 0)
    for rule in book.ruleset.rules:
        if rule.limit and not rule.limit.each:
            yield Draw(Purse.RULE, rule.id, 0, rule.limit.count, rule.limit.per)
    yield from filter(None, (quota_draw(book, name, 0) for name in book.quotas))


def assess(
    book: Rulebook, ask: Ask, described: Description, rules: list[Rule], known: Circumstances, now: datetime
) -> Assessment:
    found = Assessment()
    for draw in _model(book, ask, described):
        _weigh_model_spend(found, draw, ask, known, now)
    if known.reserved:
        return found
    for draw in (*_outreach(book, described), *_counters(rules, described)):
        found.at_claim.append(draw)
        _weigh_count(found, draw, known, now)
    for draw in _envelopes(book, described):
        found.at_claim.append(draw)
        _weigh_envelope(found, draw, book, described, known)
    return found


def _model(book: Rulebook, ask: Ask, described: Description) -> Iterator[Draw]:
    return model_draws(book, ask.model_cost, described.subject)


def model_draws(book: Rulebook, cost: int, subject: str | None = None) -> Iterator[Draw]:
    budget = book.budgets.model
    if budget.per_day is not None:
        yield Draw(Purse.MODEL, "day", cost, budget.per_day, DAY)
    if budget.per_person_month is not None and subject:
        yield Draw(Purse.MODEL, "person", cost, budget.per_person_month, MONTH, subject)


def _weigh_model_spend(found: Assessment, draw: Draw, ask: Ask, known: Circumstances, now: datetime) -> None:
    """The model has already run, so its cost is counted whatever becomes of the proposal."""
    if known.is_first:
        found.at_once.append(draw)
    spent = draw.total(known) - (0 if known.is_first else draw.amount)
    if spent > draw.limit:
        found.short.add(Purse.MODEL)
        if not ask.is_urgent and not known.admitted:
            found.waits.append((draw.frees_at(known, now), "The budget for model spend is used up."))
    found.alerts += model_alerts(draw, spent)


def model_alerts(draw: Draw, spent: int) -> Iterator[Alert]:
    if spent >= draw.limit * FAR_OVER and spent > draw.limit:
        yield Alert("budget", draw.meter, "Model spend has passed 120% of its budget.")


def _outreach(book: Rulebook, described: Description) -> Iterator[Draw]:
    if described.action.definition.outreach:
        budget = book.budgets.outreach
        for whom in described.recipients or (described.target,):
            yield Draw(Purse.OUTREACH, "person", 1, budget.per_person_day, DAY, whom)
        yield _daily_outreach(book, max(described.people, 1))


def _daily_outreach(book: Rulebook, messages: int) -> Draw:
    cap = book.budgets.outreach.per_day or OUTREACH_PER_HEAD * max(len(book.directory.people), 1)
    return Draw(Purse.OUTREACH, "day", messages, cap, DAY)


def _counters(rules: list[Rule], described: Description) -> Iterator[Draw]:
    for rule in rules:
        if limit := rule.limit:
            try:
                whose = ascii(expression(limit.each).value(described.values)) if limit.each else ""
            except ExpressionError:
                whose = ""  # all that can't be told apart share one count
            yield Draw(Purse.RULE, rule.id, 1, limit.count, limit.per, whose)


def _weigh_count(found: Assessment, draw: Draw, known: Circumstances, now: datetime) -> None:
    if draw.total(known) <= draw.limit:
        return
    found.short.add(draw.purse)
    if draw.amount > draw.limit:
        found.refusals.append(f"It reaches {draw.amount} people, and the limit is {draw.limit} messages a day.")
        return
    if draw.purse is Purse.RULE:
        why = f"Rule {draw.name} allows {draw.limit} of these in its period, and they are used."
    elif draw.whose:
        why = f"Someone whom it reaches has already had {draw.limit} messages in a day."
    else:
        why = f"The limit of {draw.limit} messages a day is reached, so outreach is paused."
        found.alerts.append(Alert("outreach_cap", draw.meter, why))
    found.waits.append((draw.frees_at(known, now), why))


def _envelopes(book: Rulebook, described: Description) -> Iterator[Draw]:
    for name, envelope in book.budgets.envelopes.items():
        if described.amount and matches(described.action.name, envelope.actions):
            # A negative amount frees nothing, and one in another currency can't be added.
            amount = abs(described.amount) if described.currency == book.currency else 0
            yield Draw(Purse.ENVELOPE, name, amount, envelope.total, envelope.per)


def _weigh_envelope(
    found: Assessment, draw: Draw, book: Rulebook, described: Description, known: Circumstances
) -> None:
    total, is_hard = draw.total(known), book.budgets.envelopes[draw.name].hard
    if described.currency != book.currency:
        why = f"The {draw.name} budget is in {book.currency}, so this amount cannot be counted against it."
    elif total > draw.limit:
        why = f"It would overspend the {draw.name} budget."
    else:
        if total >= draw.limit * NEARLY_SPENT:
            found.cautions.append(f"It takes the {draw.name} budget to {100 * total // draw.limit}% of its limit.")
        return
    found.short.add(Purse.ENVELOPE)
    (found.refusals if is_hard else found.cautions).append(why)


def standing_draws(standing: Standing, amount: int) -> Iterator[Draw]:
    if standing.total is not None:
        yield Draw(Purse.STANDING, f"{standing.id}/total", amount, standing.total, standing.per)
    if standing.count is not None:
        yield Draw(Purse.STANDING, f"{standing.id}/count", 1, standing.count, standing.per)


def quota_draw(book: Rulebook, connection: str | None, calls: int) -> Draw | None:
    quota = book.quotas.get(connection or "")
    return Draw(Purse.QUOTA, connection or "", calls, quota.calls, quota.per) if quota else None


def lane_calls(book: Rulebook, connection: str | None, paths: Iterable[str], *, again: bool = False) -> Counter[str]:
    """What reading these paths takes of the quotas that a provider has for some of its reads, by quota."""
    return Counter(
        name
        for other, path in map(split_connection, paths if book.lanes else ())
        for name, pattern, takes_rereads in book.lanes.get(other or connection or "", ())
        if (takes_rereads or not again) and re.match(pattern, path)
    )
