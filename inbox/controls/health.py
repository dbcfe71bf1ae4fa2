"""Whether work is getting done: the worker, each connection, and what is already on its way."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Q
from redis import RedisError

from connectors.models import Connection
from decisions import access, pulse
from decisions.breakers import FAILURES_TO_OPEN
from decisions.models import Breaker, Decision
from decisions.states import OPEN, UNCLAIMED, State
from inbox.controls.switches import Position, Scope
from inbox.display import times
from inbox.display.wording import Words
from inbox.summaries import Summary, slim, summarize
from org.models import Person, Tenant
from policy import store
from policy.notifications import Medium

MOST_IN_FLIGHT = 20
# Some that were stopped for safety never left.
_IS_OUT = Q(state__in=set(OPEN) - {*UNCLAIMED, State.FAILED_SAFE}) | Q(state=State.FAILED_SAFE, uncertain=True)


@dataclass(frozen=True)
class Traffic:
    in_flight: list[Summary]
    unlisted: int  # in flight too, but past the limit or not this person's to see
    waiting: int


def worker() -> Words:
    try:
        if pulse.is_beating():
            return Words("Running", "success", "A worker is picking up work.")
    except RedisError:
        return Words(
            "Unreachable", "failure", "Redis does not answer, so no worker can be reached. Approved actions wait."
        )
    return Words("Stopped", "failure", "No worker is running. Approved actions wait.")


def summary(whole: Position, worker: Words) -> Words:
    """The top of the page, which must not say "running" when nothing can."""
    if worker.tone == "failure" and not whole.switch:
        return Words("Nothing is going out.", "failure", "Sayso is not paused. Tell the operator who runs it.")
    return whole.words._replace(label=whole.sentence)


def connections(tenant: Tenant, positions: Iterable[Position]) -> list[tuple[str, Position | None, Words]]:
    """Each with its switch, which one that runs no action lacks. Those that only notify are shown elsewhere."""
    switched = {each.name: each for each in positions if each.scope == Scope.CONNECTION}
    section = store.current(tenant).notifications
    notifying = {*map(section.connection, Medium), *(each.connection for each in section.webhooks)}
    active = Connection.objects.filter(tenant=tenant, active=True).values_list("name", flat=True)
    breakers = {row.connection: row for row in Breaker.objects.filter(tenant=tenant)}
    names = sorted({*switched, *(name for name in active if name not in notifying)})
    return [(name, switched.get(name), connection(breakers.get(name))) for name in names]


def connection(breaker: Breaker | None) -> Words:
    if breaker is None:
        return Words("No failures", "neutral", "")
    count = f"{breaker.failures:,} failure{'s' if breaker.failures > 1 else ''} in a row"
    if breaker.opened_at:
        since = times.clock(breaker.opened_at)
        return Words("Down", "failure", f"{count}. Since {since} its actions wait, while Sayso keeps trying it.")
    return Words("Failing", "warning", f"{count}. At {FAILURES_TO_OPEN}, its actions wait until it recovers.")


def traffic(person: Person) -> Traffic:
    out = access.visible(person).filter(_IS_OUT, closed_at=None)
    shown = summarize(person, slim(out).order_by("-id")[:MOST_IN_FLIGHT])
    is_waiting = Q(state=State.DEFERRED)
    counts = Decision.objects.filter(_IS_OUT | is_waiting, tenant=person.tenant_id, closed_at=None).aggregate(
        out=Count("id", filter=_IS_OUT), waiting=Count("id", filter=is_waiting)
    )
    return Traffic(shown, max(counts["out"] - len(shown), 0), counts["waiting"])
