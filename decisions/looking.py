"""The log of who looked at what Sayso holds about a person, which that person reads on /me."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from heapq import merge
from itertools import islice
from typing import NamedTuple
from uuid import UUID, uuid5

from django.db.models import Q, QuerySet
from django.utils import timezone

from decisions.models import DataAccess, Decision, Incident, Look
from org.models import Person, Tenant
from org.operators import account_name
from policy import store
from receipts import bulk
from receipts.models import Receipt

EVERYONE = ""
MOST_NAMED = 25  # what goes to more people is an announcement, and about none of them
MOST_FOLDED = 1_000  # into one page of the log


@dataclass(frozen=True)
class Operator:
    """Whoever runs a command on the install, acting on one tenant."""

    tenant: Tenant
    name: str = field(default_factory=account_name)


@dataclass(frozen=True)
class Line:
    at: datetime  # of the latest
    who: str
    why: str
    decision_id: UUID | None = None
    is_agent: bool = False
    times: int = 1  # that day


class Log(NamedTuple):
    lines: list[Line]
    older: datetime | None  # the next page's `until`


def note(
    viewer: Person | Operator,
    subjects: Iterable[str],
    why: str,
    *,
    decision: Decision | None = None,
    incident: Incident | None = None,
) -> None:
    """One statement at most, and no lock. Left out: their own data, outsiders, and a repeat in the same hour."""
    bulk.insert(_looks(viewer, subjects, why, decision, incident), keep_existing=True)


def note_decisions(viewer: Person, decisions: Iterable[Decision], why: str = "opened a decision about you") -> None:
    looks = [look for each in decisions for look in _looks(viewer, concerned_by(each), why, each, None)]
    bulk.insert(looks, keep_existing=True)


def note_receipt(viewer: Person | Operator, receipt: Receipt, why: str, incident: Incident | None = None) -> None:
    decision = Decision.objects.filter(tenant=receipt.tenant_id, id=receipt.ref or receipt.id).first()
    labels = (label.partition(":") for each in receipt.disclosures.all() for label in each.about)
    whom = concerned_by(decision) if decision else [name for kind, _, name in labels if kind == "person" and name]
    note(viewer, whom, why, decision=decision, incident=incident)


def note_export(viewer: Person | Operator) -> None:
    note(viewer, [EVERYONE], "exported receipts, which may include yours")


def concerned_by(decision: Decision) -> list[str]:
    """Nobody, if it is a practice run: they are never shown one."""
    named = decision.named if len(decision.named) <= MOST_NAMED else []
    return [] if decision.practice else list(filter(None, (decision.subject, *named)))


def _looks(
    viewer: Person | Operator, subjects: Iterable[str], why: str, decision: Decision | None, incident: Incident | None
) -> list[Look]:
    person = viewer if isinstance(viewer, Person) else None
    members = store.current(viewer.tenant).directory.people
    whom = {each for each in subjects if each == EVERYONE or each in members} - {person and person.email}
    now, operator = timezone.now(), "" if person else viewer.name
    same = (person and person.id, operator, why, decision and decision.id, incident and incident.id, f"{now:%F %H}")
    visit = uuid5(viewer.tenant.id, repr(same))
    seen = {"viewer": person, "operator": operator, "why": why, "decision": decision, "incident": incident}
    return [Look(tenant=viewer.tenant, subject=each, at=now, visit=visit, **seen) for each in sorted(whom)]


def at(person: Person) -> QuerySet[Look]:
    """Newest first. Everyone is shown the exports that may hold anyone."""
    looks = Look.objects.filter(tenant=person.tenant_id, subject__in=(person.email, EVERYONE))
    return looks.select_related("viewer").order_by("-at")


def log(person: Person, limit: int, until: datetime | None = None) -> Log:
    """People, operators and agents together, newest first. A day's repeats are one line."""
    when = Q(at__lte=until) if until else Q()
    streams = (_by_people(person, when), _by_agents(person, when))
    latest = list(islice(merge(*streams, key=lambda line: line.at, reverse=True), MOST_FOLDED + 1))
    folded: dict[tuple[object, ...], Line] = {}
    for place, line in enumerate(latest):
        key = (line.who, line.why, line.decision_id, timezone.localdate(line.at))
        if place == MOST_FOLDED or (key not in folded and len(folded) == limit):
            return Log(list(folded.values()), line.at)
        folded[key] = replace(folded[key], times=folded[key].times + 1) if key in folded else line
    return Log(list(folded.values()), None)


def _by_people(person: Person, when: Q) -> Iterator[Line]:
    rows = at(person).filter(when).values_list("at", "viewer__name", "operator", "why", "decision")
    for moment, name, operator, why, decision_id in rows[: MOST_FOLDED + 1]:
        yield Line(moment, Look.name_for(name, operator), why, decision_id)


def _by_agents(person: Person, when: Q) -> Iterator[Line]:
    reads = DataAccess.objects.filter(when, tenant=person.tenant_id, subject=person.email).order_by("-at")
    for moment, agent, purpose in reads.values_list("at", "agent__name", "purpose")[: MOST_FOLDED + 1]:
        yield Line(moment, agent, f"read records about you. Its purpose: {purpose}", is_agent=True)
