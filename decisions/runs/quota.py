"""A run's reads take their turn at a connection's quota, and leave some of it for decisions."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from decisions.rationing import Delay
from decisions.runs.turn import Turn
from policy.budgets import Draw, lane_calls, quota_draw
from policy.facts import Circumstances

SHARE_FOR_RUNS = 0.8


@dataclass(frozen=True)
class Reservation:
    connection: str
    calls: int
    until: dict[str, datetime]  # by quota


def reserve(turn: Turn, connection: str, paths: list[str], out_for: timedelta) -> Reservation | Delay:
    """For as many of `paths` as there is room for. If the worker dies, they count as if read at the last moment."""
    draws = _loaded(turn, [connection, *lane_calls(turn.book, connection, paths)])
    known, calls = Circumstances(usage=turn.batch.meters.usage(turn.run.tenant_id, draws)), len(paths)
    for draw in draws:
        calls = min(calls, max(int(draw.limit * SHARE_FOR_RUNS), 1) - draw.total(known))
        if calls < 1:
            until = min(draw.frees_at(known, turn.now), turn.now + draw.per)
            return Delay(until, f"The quota of calls to {draw.name} is used up for now.")
    taken = [draw._replace(amount=calls, per=draw.per + out_for) for draw in draws]
    turn.batch.meters.charge(turn.run.tenant_id, taken)
    return Reservation(connection, calls, {draw.name: turn.now + draw.per for draw in taken})


def settle(turn: Turn, reservation: Reservation, requests: int) -> None:
    """The real requests count from now, since the provider's window starts when each arrives."""
    for draw in _loaded(turn, list(reservation.until)):
        made, left = draw._replace(amount=requests), reservation.until[draw.name] - turn.now
        unspent = draw._replace(amount=-reservation.calls, per=left)
        turn.batch.meters.charge(turn.run.tenant_id, [made, unspent] if left > timedelta() else [made])


def _loaded(turn: Turn, names: list[str]) -> list[Draw]:
    draws = [draw for name in names if (draw := quota_draw(turn.book, name, 0))]
    turn.batch.meters.load((turn.run.tenant_id, draw) for draw in draws)
    return draws
