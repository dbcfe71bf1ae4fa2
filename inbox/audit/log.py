"""Who revealed, looked at or exported personal values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from django.urls import reverse

from decisions import access, incidents, reveals
from decisions.models import Event
from inbox.audit.rows import body_of
from org.models import Person
from receipts.models import Receipt
from receipts.openings import EXPORT, LOOK

MOST_UNSEALED = 200
REVEALED = "Revealed contact and payment details"


@dataclass(frozen=True)
class Line:
    at: datetime
    who: str
    what: str
    url: str


def lines(person: Person, receipts: list[Receipt], *, with_unsealed: bool) -> list[Line]:
    found = [line for receipt in receipts for line in sealed_in(receipt)]
    if with_unsealed:
        found += _unsealed(person)
    names = names_in(person, {each.who for each in found}) | {"": "The operator"}
    named = (replace(each, who=names.get(each.who, "Someone unknown")) for each in found)
    return sorted(named, key=lambda each: each.at, reverse=True)


def names_in(person: Person, ids: set[str]) -> dict[str, str]:
    people = Person.objects.filter(tenant=person.tenant_id, id__in=ids - {""})
    return {str(key): name for key, name in people.values_list("id", "name")}


def sealed_in(receipt: Receipt) -> Iterator[Line]:
    own = reverse("audit_receipt", args=[receipt.id])
    about = reverse("audit_receipt", args=[receipt.ref]) if receipt.ref else own
    match body_of(receipt):
        case {"kind": "decision", "events": list(events)}:
            for each in events:
                if each["kind"] == reveals.EVENT:
                    yield Line(datetime.fromisoformat(each["at"]), each["person"], REVEALED, own)
        case {"kind": "reveal", "person": str(who)}:
            yield Line(receipt.sealed_at, who, REVEALED, about)
        case {"person": str(who), "receipt_seq": int(seq)} if receipt.kind == LOOK:
            yield Line(receipt.sealed_at, who, f"Looked at the personal values of receipt {seq:,}", about)
        case {"operator": str(name), "receipt_seqs": list(seqs)} if receipt.kind == incidents.READ:
            which = f"receipt {seqs[0]:,}" if len(seqs) == 1 else f"{len(seqs):,} receipts"
            yield Line(receipt.sealed_at, "", f"Read {which} in full under an incident, as {name}", own)
        case {"person": who, "first_seq": int(first), "last_seq": int(last)} if receipt.kind == EXPORT:
            what = f"Exported receipts {first:,} to {last:,}" if last else "Exported an empty chain"
            yield Line(receipt.sealed_at, who or "", what, own)


def _unsealed(person: Person) -> Iterator[Line]:
    """An open decision's events reach the chain only when it closes."""
    events = Event.objects.filter(kind=reveals.EVENT, decision__in=access.visible(person).filter(closed_at=None))
    for each in events.order_by("-at")[:MOST_UNSEALED]:
        url = reverse("decision", args=[each.decision_id])
        yield Line(each.at, str(each.person_id), f"{REVEALED}, of a decision that is still open", url)
