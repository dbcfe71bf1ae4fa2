"""How new an action's shape is to a tenant."""

from hashlib import sha256
from typing import Any, NamedTuple

from policy.describe import Description
from policy.facts import Ask, Circumstances
from policy.rulebook import Rulebook

CONFIRMED_FIRST = 3


class Novelty(NamedTuple):
    score: float
    shape_hash: str
    tenant_successes: int
    global_successes: int
    first_of_kind: bool


def shape_of(book: Rulebook, ask: Ask, described: Description) -> str:
    """Names and orders of magnitude, and never a value."""
    definition = described.action.definition
    kind, is_prefixed, _ = described.target.partition(":")
    parts = (
        ask.action,
        kind if is_prefixed else "",
        sorted((name, _value_class(value)) for name, value in ask.params.items()),
        (described.currency, described.amount < 0, _band(described.amount)),
        _band(described.people),
        book.directory.listing(described.subject).team,
        definition.connection,
        definition.visibility in ("external", "public"),
    )
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def _band(number: int) -> int:
    return len(str(abs(number))) if number else 0


def _value_class(value: Any) -> str:
    if isinstance(value, list):
        return f"list of {_band(len(value))} digits"
    return "number" if type(value) in (int, float) else type(value).__name__


def novelty(shape: str, known: Circumstances) -> Novelty:
    here = known.successes
    everywhere = here if known.successes_everywhere is None else known.successes_everywhere
    score = 0.7 / (1 + here) + 0.3 / (1 + everywhere / 10)
    return Novelty(round(score, 9), shape, here, everywhere, first_of_kind=here < CONFIRMED_FIRST)
