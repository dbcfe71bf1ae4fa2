"""How much an action can hurt. Any one of its four parts can carry the score."""

from math import log2
from typing import NamedTuple

from policy.fields import Visibility

# Without a floor, one reminder in a team of five would already score "medium" on people alone.
SMALLEST_HEADCOUNT = 50
EXPOSURE: dict[Visibility, float] = {"person": 0.0, "team": 0.2, "org": 0.4, "external": 0.7, "public": 1.0}


class BlastRadius(NamedTuple):
    score: float
    band: str
    people: float
    reversibility: float
    money: float
    visibility: float

    @property
    def needs_two_and_an_owner(self) -> bool:
        """Everything irreversible is critical, so that alone would put two people on a $5 refund."""
        wide_or_costly = round(1 - (1 - self.people) * (1 - self.money), 9) >= 0.5
        return self.band == "critical" and (self.visibility == 1 or wide_or_costly)


def blast_radius(
    *,
    people: int,
    headcount: int,
    reversibility: float,
    amount: int,
    money_ref: int | None,
    visibility: Visibility,
) -> BlastRadius:
    reach = min(1.0, log2(1 + people) / log2(1 + max(headcount, SMALLEST_HEADCOUNT)))
    money = min(1.0, abs(amount) / money_ref) if money_ref else float(amount != 0)
    exposure = EXPOSURE[visibility]
    score = round(1 - (1 - reach) * (1 - reversibility) * (1 - money) * (1 - exposure), 9)
    band = "low" if score < 0.25 else "medium" if score <= 0.5 else "high" if score <= 0.75 else "critical"
    return BlastRadius(score, band, round(reach, 9), reversibility, round(money, 9), exposure)
