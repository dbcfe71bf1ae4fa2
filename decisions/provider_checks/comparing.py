"""The comparison itself. It reads no clock, database or network."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from uuid import UUID

from connectors.interface import Effect
from decisions.models import Discrepancy

Kind = Discrepancy.Kind


class Said(Enum):
    """What a decision's receipt says of its effect."""

    STANDS = auto()
    NEVER_HAPPENED = auto()
    EITHER = auto()  # it is still open, was taken back, or is known to need repair


@dataclass(frozen=True)
class Sent:
    id: UUID
    said: Said
    must_be_listed: bool = False


@dataclass(frozen=True)
class Finding:
    kind: Kind
    effect: Effect | None
    decision_id: UUID | None = None

    @property
    def name(self) -> str:
        return str(self.decision_id) if self.kind == Kind.GONE or not self.effect else self.effect.id


def compare(effects: Iterable[Effect], sent: Mapping[str, Sent]) -> Iterator[Finding]:
    """`sent` is by effect key."""
    made: dict[str, list[Effect]] = defaultdict(list)
    for effect in sorted({each for each in effects if not each.by_others}, key=lambda each: (each.at, each.id)):
        if effect.key and effect.key in sent:
            made[effect.key].append(effect)
        elif effect.stands:
            yield Finding(Kind.NO_RECEIPT, effect)
    for key, decision in sent.items():
        standing = [each for each in made[key] if each.stands]
        yield from (Finding(Kind.REPEATED, each, decision.id) for each in standing[1:])
        if standing and decision.said is Said.NEVER_HAPPENED:
            yield Finding(Kind.DENIED, standing[0], decision.id)
        elif not standing and decision.said is Said.STANDS and (made[key] or decision.must_be_listed):
            yield Finding(Kind.GONE, next(iter(made[key]), None), decision.id)
