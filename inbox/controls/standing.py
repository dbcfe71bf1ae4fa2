"""A standing authorization as a person reads it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone

from decisions import authorizing
from decisions.authorizing import Authorization, Status
from inbox.controls import conditions
from inbox.controls.gauges import Gauge, gauge
from inbox.display import money, times
from inbox.display.text import listed
from inbox.display.values import as_json
from inbox.display.wording import Words
from org.access import Permission, may
from org.models import Person
from policy import store
from policy.actions import Action
from policy.budgets import standing_draws
from policy.models import Signature
from policy.rulebook import Rulebook

WORDS = {
    Status.UNSIGNED: Words("Not signed", "info", "It covers nothing until someone signs it."),
    Status.OUTDATED: Words(
        "Needs signing again", "warning", "An action is new or changed since it was signed, and is not covered."
    ),
    Status.LAPSED: Words("Lapsed", "warning", "A signer has lost their role, so it covers nothing until it is signed."),
    Status.IN_FORCE: Words("In force", "success", ""),
    Status.ENDED: Words("Ended", "neutral", ""),
    Status.REVOKED: Words("Revoked", "neutral", ""),
}


class Signer(NamedTuple):
    signature: Signature
    is_current: bool


@dataclass
class Grant:
    authorization: Authorization
    person: Person
    book: Rulebook

    def __post_init__(self) -> None:
        self.standing, self.words = self.authorization.standing, WORDS[self.authorization.status]
        self.is_over = self.authorization.status in (Status.ENDED, Status.REVOKED)

    @cached_property
    def actions(self) -> list[Action]:
        return [self.book.actions[name] for name in self.authorization.versions]

    @property
    def definitions(self) -> list[tuple[Action, str]]:
        return [(action, as_json(action.definition.as_json())) for action in self.actions]

    @cached_property
    def condition(self) -> conditions.Condition:
        found = conditions.read(self.standing.when)
        # Then the amount is in no one currency.
        if found.most is not None and any(action.definition.currency for action in self.actions):
            return conditions.Condition(rest=self.standing.when or "")
        return found

    @property
    def sentence(self) -> str:
        standing, condition = self.standing, self.condition
        titles = list(dict.fromkeys(f"“{action.definition.title}”" for action in self.actions))
        who = f"Agent {condition.agent}" if condition.agent else "Any agent"
        each = "" if condition.most is None else f" up to {self._money(condition.most)} each, and"
        caps = [] if standing.total is None else [self._money(standing.total)]
        if standing.count is not None:
            caps.append("once" if standing.count == 1 else f"{standing.count:,} times")
        return (
            f"{who} {'could' if self.is_over else 'may'} run {listed(titles, 'or', most=len(titles))} without asking:"
            f"{each} at most {' and '.join(caps)} in any {times.period(standing.per)}."
        )

    def _money(self, minor_units: int) -> str:
        return money.formatted(minor_units, self.book.currency)

    @property
    def gauges(self) -> list[Gauge]:
        used = [(self.authorization.used_total, None), (self.authorization.used_count, "actions")]
        capped = [(amount, unit) for amount, unit in used if amount is not None]
        return [
            gauge("Cap used", draw, amount, unit=unit, currency=self.book.currency)
            for draw, (amount, unit) in zip(standing_draws(self.standing, 0), capped, strict=True)
        ]

    @cached_property
    def signers(self) -> list[Signer]:
        versions = self.authorization.versions.items()
        return [Signer(each, versions <= each.pinned.items()) for each in self.authorization.signatures]

    @property
    def has_signed(self) -> bool:
        is_whole = self.authorization.status is not Status.LAPSED
        return is_whole and any(each.person_id == self.person.id and is_current for each, is_current in self.signers)

    @property
    def may_sign(self) -> bool:
        return not (self.is_over or self.has_signed) and authorizing.may_sign(self.person, self.standing, self.book)

    @property
    def may_revoke(self) -> bool:
        return not self.is_over and may(self.person, Permission.TIGHTEN)


def grants(person: Person) -> list[Grant]:
    """Those that wait for a signature first, and those that are over last."""
    book, order = store.current(person.tenant), list(WORDS)
    found = authorizing.overview(person.tenant, timezone.now())
    return [Grant(each, person, book) for each in sorted(found, key=lambda each: order.index(each.status))]
