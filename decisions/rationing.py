"""Whether a connection may be called now, by its breaker and its quota.

Finding out what a write did is never rationed, only counted.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from decisions.batch import Batch
from decisions.connections import Watched
from decisions.models import Decision
from decisions.states import State
from policy.actions import Action
from policy.budgets import Draw, lane_calls, quota_draw
from policy.facts import Circumstances
from policy.rulebook import Rulebook

# The rest of a quota is kept for reads.
SHARE_FOR_WRITES = 0.9

Calls = Mapping[str, int]  # by connection, or by lane of one


class Delay(NamedTuple):
    until: datetime
    reason: str


def prepare(batch: Batch, decisions: Sequence[Decision]) -> None:
    wanted = ((each, dict.fromkeys(_action(batch, each).definition.connections, 0)) for each in decisions)
    batch.meters.load((each.tenant_id, draw) for each, calls in wanted for draw in _draws(batch.book(each), calls))


def before_reading(batch: Batch, decision: Decision) -> Delay | None:
    # A claim's reads are already paid for.
    return admit(batch, batch.book(decision), _action(batch, decision), is_paid_for=decision.state == State.READY)


def admit(batch: Batch, book: Rulebook, action: Action, *, is_paid_for: bool = False) -> Delay | None:
    definition = action.definition
    if delay := outage(batch, book, definition.calls_to_read):
        return delay
    lanes = lane_calls(book, definition.connection, definition.reads.values())
    return None if is_paid_for else _spend(batch, book, definition.calls_to_read + lanes, share=1)


def admit_reads(batch: Batch, book: Rulebook, calls: Calls) -> Delay | None:
    """Lets these reads go, and counts them, or says how long they must wait."""
    return outage(batch, book, calls) or _spend(batch, book, calls, share=1)


def before_claiming(batch: Batch, decision: Decision, *, has_read: bool = False) -> Delay | None:
    """Takes quota for the read, the write and the read-back together, so that none is left half done."""
    book, definition = batch.book(decision), _action(batch, decision).definition
    # With no read to probe with, the write itself is the probe.
    unprobed = {definition.connection or ""} - definition.calls_to_read.keys()
    reads = [*definition.reads.values()]
    reread = [*([] if has_read else reads), *([] if definition.each else [*reads, *definition.read_back.values()])]
    calls = definition.calls_to_act - definition.calls_to_read if has_read else definition.calls_to_act
    calls = calls + lane_calls(book, definition.connection, reread, again=True)
    return outage(batch, book, unprobed) or _spend(batch, book, calls, share=SHARE_FOR_WRITES)


def count_reads(batch: Batch, decisions: Sequence[Decision]) -> None:
    _count(batch, [(each.tenant_id, _calls_to_look(batch, each)) for each in decisions])


def count_extra(batch: Batch, connectors: Iterable[Watched]) -> None:
    """One call of a connector may take several requests, and how many is known only afterwards."""
    _count(batch, [(each.line[0], {each.line[1]: each.extra_requests}) for each in connectors if each.extra_requests])


def _count(batch: Batch, made: Sequence[tuple[UUID, Calls]]) -> None:
    draws = [(tenant_id, draw) for tenant_id, calls in made for draw in _draws(batch.in_force[tenant_id].book, calls)]
    batch.meters.load(draws)
    for tenant_id, draw in draws:
        batch.meters.charge(tenant_id, [draw])


def _calls_to_look(batch: Batch, decision: Decision) -> Calls:
    definition = batch.action(decision).definition
    paths = [*definition.reads.values()]
    if decision.state == State.RECONCILING:
        calls = Counter({definition.connection or "": int(definition.lookup is not None)})
    else:
        calls, paths = definition.calls_to_read_back, [*paths, *definition.read_back.values()]
    return definition.calls_to_read + calls + lane_calls(batch.book(decision), definition.connection, paths, again=True)


def _action(batch: Batch, decision: Decision) -> Action:
    return batch.book(decision).action(decision.action, decision.agent.name) or batch.action(decision)


def _draws(book: Rulebook, calls: Calls) -> list[Draw]:
    return [draw for name, count in calls.items() if (draw := quota_draw(book, name, count))]


def outage(batch: Batch, book: Rulebook, names: Iterable[str]) -> Delay | None:
    for name in names:
        if until := batch.breakers.blocked_until((book.tenant_id, name)):
            return Delay(until, f"{name} keeps failing, so Sayso waits for it to recover.")
    return None


def _spend(batch: Batch, book: Rulebook, calls: Calls, *, share: float) -> Delay | None:
    draws = _draws(book, calls)
    batch.meters.load((book.tenant_id, draw) for draw in draws)
    known = Circumstances(usage=batch.meters.usage(book.tenant_id, draws))
    for draw in draws:
        if draw.total(known) > max(draw.limit * share, draw.amount):
            return Delay(draw.frees_at(known, batch.now), f"The quota of calls to {draw.name} is used up for now.")
    batch.meters.charge(book.tenant_id, draws)
    return None
