"""Whether a model may be asked now, and what asking it has cost."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from math import ceil
from typing import Any, NamedTuple

from connectors.model.prices import Tokens, cost_of
from connectors.model.settings import ModelSettings
from decisions import rationing
from decisions.batch import Batch
from policy import precheck
from policy.budgets import Draw, model_alerts, model_draws
from policy.facts import Circumstances
from policy.rulebook import Rulebook

SOON, AFTER_A_FIX = timedelta(seconds=30), timedelta(minutes=5)


class Postponed(NamedTuple):
    reason: str
    until: datetime
    was_paid_for: bool = False


@dataclass(frozen=True)
class Spending:
    book: Rulebook  # as it is now, whatever the run has pinned
    connection: str
    settings: ModelSettings
    subject: str

    def obstacle(self, batch: Batch, agent: str, *, is_urgent: bool) -> Postponed | None:
        if batch.in_force[self.book.tenant_id].controls.level(agent, self.connection) == "HALT":
            return Postponed(precheck.PAUSES["HALT"], batch.now + SOON)
        price = cost_of(Tokens(1, 1), self.settings, self.book.currency)
        draws, known = self._meters(batch, 0)
        if draws and price is None:
            reason = f"The price of {self.settings.model} is not known, so the model budget cannot count it."
            return Postponed(f"{reason} Set the prices of {self.connection}.", batch.now + AFTER_A_FIX)
        for draw in draws:
            if price and not is_urgent and draw.total(known) >= draw.limit:
                # Not until it frees, which may be a month off: someone may raise it before then.
                until = min(draw.frees_at(known, batch.now), batch.now + AFTER_A_FIX)
                return Postponed("The budget for model spend is used up.", until)
        delay = rationing.admit_reads(batch, self.book, {self.connection: 1})
        return Postponed(delay.reason, delay.until) if delay else None

    def charge(self, batch: Batch, spent: list[Tokens]) -> dict[str, Any]:
        """Gives the bill. The budget counts whole minor units, so a part of one counts as one."""
        costs = [cost_of(tokens, self.settings, self.book.currency) for tokens in spent]
        exact = None if None in costs else sum(filter(None, costs), Decimal())
        draws, known = self._meters(batch, ceil(exact or 0))
        batch.meters.charge(self.book.tenant_id, draws)
        for draw in draws:
            for alert in model_alerts(draw, draw.total(known)):
                batch.alert(self.book.tenant_id, *alert)
        taken, given = sum(each.input for each in spent), sum(each.output for each in spent)
        return {
            "requests": len(spent),
            "tokens": taken + given,
            "input_tokens": taken,
            "output_tokens": given,
            "tokens_estimated": any(each.is_estimate for each in spent),
            "cost": None if exact is None else ceil(exact),
            "exact_cost": None if exact is None else f"{exact.normalize():f}",
            "currency": self.book.currency,
        }

    def _meters(self, batch: Batch, cost: int) -> tuple[list[Draw], Circumstances]:
        draws = list(model_draws(self.book, cost, self.subject))
        batch.meters.load((self.book.tenant_id, draw) for draw in draws)
        return draws, Circumstances(usage=batch.meters.usage(self.book.tenant_id, draws))
