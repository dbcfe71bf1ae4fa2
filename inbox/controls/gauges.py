"""How much of each budget or cap is used."""

from dataclasses import dataclass

from django.utils import timezone

from decisions import meters
from inbox.display import money, times, wording
from org.models import Tenant
from policy import store
from policy.budgets import NEARLY_SPENT, Draw, Purse, shared_draws

# Each purse's title and what it counts. None: money.
PURSES = {
    Purse.ENVELOPE: ("Spending on {}", None),
    Purse.MODEL: ("Model spend", None),
    Purse.OUTREACH: ("Outreach", "messages"),
    Purse.RULE: ("Rule {}", "actions"),
    Purse.QUOTA: ("Quota for {}", "calls"),
}


@dataclass(frozen=True)
class Gauge:
    label: str
    used: int
    limit: int
    text: str

    @property
    def tone(self) -> wording.Tone:
        return "failure" if self.used >= self.limit else "warning" if self.used >= NEARLY_SPENT * self.limit else "info"


def gauge(label: str, draw: Draw, used: int, *, unit: str | None, currency: str) -> Gauge:
    if unit:
        share = f"{used:,} of {draw.limit:,} {unit}"
    else:
        share = f"{money.formatted(used, currency)} of {money.formatted(draw.limit, currency)}"
    return Gauge(label, used, draw.limit, f"{share} in the last {times.period(draw.per)}")


def budgets(tenant: Tenant) -> list[Gauge]:
    book = store.current(tenant)
    draws = list(shared_draws(book))
    used = meters.peek(tenant.id, draws, timezone.now())
    return [
        gauge(title.format(draw.name), draw, used[draw.meter], unit=unit, currency=book.currency)
        for draw in draws
        for title, unit in [PURSES[draw.purse]]
    ]
