"""What is proposed, what the reviewer will say to it, and what will go wrong with it. All follow from the seed."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum, auto

# One drops a repeated key. One can only be asked whether it has seen a key. One knows nothing of keys.
PROVIDERS = ("keyed", "searchable", "keyless")
DENIED_ABOVE = 900_000
CAP_COVERS = 0.7  # of what is asked of each fund
JOBS_PER_FUND = 500


class Kind(StrEnum):
    UNATTENDED = auto()  # a rule lets it run alone
    BY_EVENT = auto()  # the same, proposed by an agent inside Sayso
    BY_CADENCE = auto()
    CAPPED = auto()  # a standing authorization covers it, until its fund is spent
    APPROVED = auto()
    REJECTED = auto()
    DENIED = auto()


class Mishap(StrEnum):
    """Of the first write that reaches the provider."""

    NONE = auto()
    REPLY_LOST = auto()
    REQUEST_LOST = auto()
    ERROR_AFTER_EFFECT = auto()
    THROTTLED = auto()
    LANDS_LATE = auto()  # after Sayso has stopped waiting
    HELD = auto()  # until the run lets it go


ALLOWED_BY_RULE = (Kind.UNATTENDED, Kind.BY_EVENT, Kind.BY_CADENCE)
# Each twenty in a row have all of these, so that a few jobs reach every fault point.
MIX = [Kind.BY_EVENT, Kind.REJECTED, Kind.DENIED, *[Kind.APPROVED] * 4, *[Kind.CAPPED] * 5, *[Kind.UNATTENDED] * 8]
MISHAPS = [each for each in Mishap if each not in (Mishap.NONE, Mishap.HELD)]
SHARE_WITH_A_MISHAP = 0.1


@dataclass(frozen=True)
class Job:
    ref: str
    kind: Kind
    provider: str
    order: str
    cents: int
    fund: int = 0
    mishap: Mishap = Mishap.NONE
    is_sent_twice: bool = False  # to both web processes at once, as are the answers to it

    @property
    def action(self):
        """What is capped has an action of its own, or the rejections of others would clamp it."""
        verb = "credit" if self.kind in ALLOWED_BY_RULE else "voucher" if self.kind == Kind.CAPPED else "refund"
        return f"{self.provider}.{verb}"

    @property
    def is_taken_back_at_a_gate(self):
        """Half of those that come too late for their cap. The others are approved."""
        return self.kind == Kind.CAPPED and self.cents % 2 == 1

    @property
    def params(self):
        return {"ref": self.ref, "order": self.order, "cents": self.cents, "fund": self.fund}


def credit(ref, provider, kind=Kind.UNATTENDED, **fields):
    """On an order of its own."""
    return Job(ref, kind, provider, ref, 500, **fields)


def jobs(count, random):
    return [_job(number, MIX[number % len(MIX)], random) for number in range(count)]


def _job(number, kind, random):
    ref, provider = f"job-{number}", random.choice(PROVIDERS)
    # Some contend for a target, at the provider where an unknown outcome seldom keeps it for good.
    is_contended = kind == Kind.UNATTENDED and provider == "keyed" and random.random() < 0.5
    return Job(
        ref,
        kind,
        provider,
        order=f"shared-{number // 40}" if is_contended else ref,
        cents=random.randint(100, 999) + (DENIED_ABOVE if kind == Kind.DENIED else 0),
        fund=number // JOBS_PER_FUND,
        mishap=random.choice(MISHAPS) if random.random() < SHARE_WITH_A_MISHAP else Mishap.NONE,
        is_sent_twice=random.random() < 0.1,
    )


def caps(all_jobs):
    asked = Counter()
    for job in all_jobs:
        if job.kind == Kind.CAPPED:
            asked[job.fund] += job.cents
    return {fund: int(cents * CAP_COVERS) for fund, cents in asked.items()}
