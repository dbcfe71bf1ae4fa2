"""All that a person can see of themselves, as one JSON document made a piece at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import orjson
from django.core.paginator import Paginator

from decisions import looking
from decisions.models import Dispute, HumanRequest
from inbox.me import actions, facts, records
from inbox.models import NotificationPreferences
from org.models import Person
from receipts.models import Receipt

FORMAT = 1
CHUNK_SIZE = 250

Rows = Iterator[dict[str, Any]]


def chunks(person: Person) -> Iterator[bytes]:
    sections = {
        "facts": _facts(person),
        "records": ({"kind": each.title, **each.values} for each in records.about(person)),
        "actions": _actions(person),
        "looks": _looks(person),
        "disputes": _disputes(person),
        "requests": HumanRequest.objects.filter(person=person).order_by("-at").values("at", "action", "text"),
    }
    yield b'{"format": %d,\n"account": %b' % (FORMAT, orjson.dumps(_account(person)))
    for name, rows in sections.items():
        yield b',\n"%b": [' % name.encode()
        yield from _listed(rows)
        yield b"\n]"
    yield b"}\n"


def _listed(rows: Iterable[Any]) -> Iterator[bytes]:
    left, separator = iter(rows), b"\n"
    while some := list(islice(left, CHUNK_SIZE)):
        yield separator + b",\n".join(map(orjson.dumps, some))
        separator = b",\n"


def _account(person: Person) -> dict[str, Any]:
    own = ("name", "email", "roles", "groups", "timezone", "away_from", "away_until")
    phone = NotificationPreferences.objects.filter(person=person).values_list("phone", flat=True).first()
    return {name: getattr(person, name) for name in own} | {
        "organisation": person.tenant.name,
        "team": person.team.name if person.team else None,
        "manager": person.manager.name if person.manager else None,
        "phone": phone or None,
    }


def _facts(person: Person) -> Rows:
    columns = ("id", "text", "source", "written_by", "written_at", "retracted_at", "retraction_note", "withheld")
    for page in Paginator(facts.about(person).reverse(), CHUNK_SIZE):
        for row in facts.rows(person, list(page)):
            yield {name: getattr(row.fact, name) for name in columns} | {"given_to": row.readers, "uses": row.uses}


def _actions(person: Person) -> Rows:
    before = None
    while True:
        found, before = actions.page(person, CHUNK_SIZE, before)
        # A decision's receipt has the decision's own id.
        sealed = Receipt.objects.filter(id__in=[each.decision.id for each in found])
        receipts = {row["id"]: row for row in sealed.values("id", "seq", "hash", "sealed_at")}
        for action in found:
            decision = action.decision
            yield {
                "id": decision.id,
                "at": decision.created_at,
                "title": action.title,
                "agent": decision.agent.name,
                "status": action.words.label,
                **{name: getattr(action, name) for name in ("reason", "rationale", "findings", "params", "mark")},
                "hidden": action.hidden_because,
                "receipt": receipts.get(decision.id),
            }
        if before is None:
            return


def _looks(person: Person) -> Rows:
    until = None
    while True:
        lines, older = looking.log(person, looking.MOST_FOLDED, until)
        yield from ({name: getattr(line, name) for name in ("at", "who", "why", "times")} for line in lines)
        if older in (None, until):
            return
        until = older


def _disputes(person: Person) -> Rows:
    for dispute in Dispute.objects.filter(person=person).select_related("resolver").order_by("-id"):
        entries = dispute.entries.order_by("id").values_list("at", "kind", "author__name", "text", "receipt__seq")
        yield {
            **{name: getattr(dispute, name) for name in ("id", "fact_id", "decision_id", "state", "due_at")},
            "resolver": dispute.resolver.name,
            "thread": [dict(zip(("at", "step", "by", "text", "receipt"), each, strict=True)) for each in entries],
        }
