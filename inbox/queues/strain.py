"""Says when a gate has more than its people can take, or has nobody on duty."""

from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache
from itertools import chain
from uuid import UUID

from django.utils import timezone

from decisions.overload import Load
from inbox.display import times
from inbox.display.text import humanized
from org.models import Person, Role
from policy import store, time_budget
from policy.definitions import Gate

EVERY_SHIFT_COMES_WITHIN = timedelta(days=8)


def warnings(person: Person, gate_names: Iterable[str]) -> list[str]:
    book = store.current(person.tenant)
    gates = {name: book.gates[name] for name in sorted(gate_names) if name in book.gates}
    load, manned = Load(book), _groups_with_reviewers(person.tenant_id, person.tenant.stamp)
    found = []
    for name, gate in gates.items():
        label = humanized(name)
        if gate.capacity is not None and (waiting := load.count(gate.reviewers)) >= gate.capacity:
            found.append(
                f"{label} is overloaded: {waiting:,} waiting, with room for {gate.capacity:,}. "
                "Agents are told to come back later with whatever is not urgent."
            )
        if gate.first_groups and not manned.intersection(gate.first_groups):
            found.append(f"{label} is unstaffed: no reviewer is in {' or '.join(gate.first_groups)}.")
        elif until := _off_duty_until(gate, book.timezone):
            found.append(f"{label} is unstaffed: nobody is on duty until {until}.")
    return found


@lru_cache(maxsize=1_024)
def _groups_with_reviewers(tenant_id: UUID, stamp: UUID) -> frozenset[str]:
    reviewers = Person.objects.filter(tenant=tenant_id, active=True, roles__contains=[Role.REVIEWER])
    return frozenset(chain.from_iterable(reviewers.values_list("groups", flat=True).distinct()))


def _off_duty_until(gate: Gate, zone: str) -> str:
    now = timezone.now()
    spans = time_budget.staffed(gate.staffed, zone, now, now + EVERY_SHIFT_COMES_WITHIN)
    return times.clock(spans[0][0]) if spans and spans[0][0] > now else ""
