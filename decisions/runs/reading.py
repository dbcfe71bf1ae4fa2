"""Observe: pins the set-up, then makes the reads a few at a time, so that a run resumes where it stopped."""

import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from typing import Any

from django.utils import timezone

from connectors.interface import Found, Unreadable
from connectors.records.versions import current_version
from decisions import rationing
from decisions.connections import Watched
from decisions.models import Run, RunRead, Snapshot
from decisions.rationing import Delay
from decisions.runs import quota, signalling
from decisions.runs.turn import Turn
from decisions.stages.observe import content_address
from org.models import Role
from policy.routines.observing import Unread, Wanted

MOST_AT_ONCE = 25
LONGEST_GO = timedelta(seconds=2)  # after which no further read of the lot is begun
LOOK_AGAIN = timedelta(seconds=10)
LONGEST_BACKOFF_S = 300
REFUSALS_ALLOWED = 5


@dataclass
class Fetched:
    connector: Watched
    reservation: quota.Reservation
    records: list[tuple[Wanted, Any, datetime]] = field(default_factory=list)
    requests: int = 0
    trouble: Unreadable | None = None


def begin(turn: Turn) -> None:
    run, book = turn.run, turn.book
    run.started_at, run.revision, run.ruleset_version = turn.now, book.revision, book.ruleset.version
    run.org_model_version = current_version(run.tenant_id)
    run.roster = _keep(turn, _roster(turn))
    turn.go_on(Run.State.READING)


def _roster(turn: Turn) -> dict[str, Any]:
    name, people = turn.run.agent.name, turn.run.agent.tenant.people.filter(active=True).order_by("email")
    owners = people.filter(roles__contains=[Role.OWNER]).values_list("email", flat=True)
    columns = ("email", "name", "team__name", "manager__email", "timezone", "groups")
    is_named = "people" in turn.book.routines[name].model_dump_json(exclude_defaults=True)
    return {
        "manager": turn.book.agent_managers.get(name) or owners.first() or "",
        "people": [
            {"email": email, "name": called, "team": team or "", "manager": manager or ""}
            | {"timezone": zone or turn.book.timezone, "groups": groups}
            for email, called, team, manager, zone, groups in (people.values_list(*columns) if is_named else ())
        ],
    }


def read_on(turn: Turn) -> None:
    unfolded = turn.memory.unfold()
    if not isinstance(unfolded, Unread):
        signalling.begin(turn, unfolded)
        return
    name = unfolded.read.connection
    if name not in turn.book.addresses:
        turn.fail(f"The connection {name} has been removed.")
    elif turn.level(name) == "HALT":
        turn.wait(turn.now + LOOK_AGAIN, f"{name} is paused.")
    elif outage := rationing.outage(turn.batch, turn.book, [name]):
        turn.wait(*outage)
    else:
        wanted, connector = list(islice(unfolded.wanted, MOST_AT_ONCE)), Watched.to(turn.book, name)
        granted = quota.reserve(turn, name, [each.path for each in wanted], LONGEST_GO + connector.timeout)
        if isinstance(granted, Delay):
            turn.wait(*granted)
        else:
            turn.send(partial(_fetch, Fetched(connector, granted), wanted), _store)


def _fetch(fetched: Fetched, wanted: list[Wanted]) -> Fetched:
    ends = time.monotonic() + LONGEST_GO.total_seconds()
    for each in wanted:
        reading = fetched.connector.read(each.path) if each.path else Found(None, requests=0)
        fetched.requests += reading.requests
        if isinstance(reading, Unreadable):
            fetched.trouble = reading
            break
        fetched.records.append((each, reading.value if isinstance(reading, Found) else None, timezone.now()))
        if fetched.requests >= fetched.reservation.calls or time.monotonic() > ends:
            break
    return fetched


def _store(turn: Turn, fetched: Fetched) -> None:
    run = turn.run
    turn.batch.breakers.record([fetched.connector])
    quota.settle(turn, fetched.reservation, fetched.requests)
    RunRead.objects.bulk_create(
        RunRead(run=run, hash=_keep(turn, value), fetched_at=at, name=name, place=place, path=path, about=about)
        for (name, place, path, about, _), value, at in fetched.records
    )
    for each, _, _ in fetched.records:
        if each.problem:
            turn.report(each.problem)
    run.setbacks = (0 if fetched.records else run.setbacks) + bool(fetched.trouble)
    if (trouble := fetched.trouble) is None:
        turn.go_on()
        return
    reason = f"{fetched.reservation.connection} could not be read. {trouble.reason}"
    if not (trouble.outage or trouble.retry_after) and run.setbacks >= REFUSALS_ALLOWED:
        turn.fail(reason)
    else:
        backoff = timedelta(seconds=min(2 ** min(run.setbacks, 10), LONGEST_BACKOFF_S))
        turn.wait(turn.now + max(backoff, trouble.retry_after or backoff), reason)


def _keep(turn: Turn, value: Any) -> str:
    address = content_address(turn.run.tenant_id, value)
    turn.batch.insert(Snapshot(hash=address, tenant_id=turn.run.tenant_id, value=value))
    return address
