"""How a tenant's chain stands: what is signed, what has gone outside, and what has failed."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from inbox.audit.forms import INTERVALS
from inbox.display import times
from inbox.display.wording import Words
from org.compiled import Compiled, Given
from org.models import Person
from receipts import keys
from receipts.models import ChainCheck, ChainHead, Checkpoint, Destination, Handover, Unsigned

LATE_AFTER = timedelta(minutes=15)


@dataclass(frozen=True)
class Place:
    destination: Destination
    name: str
    how_often: str
    words: Words


@Compiled
def _faults() -> QuerySet[Any, Any]:
    own = {"tenant": Given("tenant")}
    failing = Destination.objects.filter(**own, failures__gt=0).values_list("tenant")
    broken = ChainCheck.objects.filter(**own).exclude(fault="").values_list("tenant")
    return failing.union(broken, Unsigned.objects.filter(**own).values_list("tenant"), all=True)


def faults(person: Person) -> int:
    """For the header of every page, in one query."""
    return len(_faults(tenant=person.tenant_id))


def standing(person: Person, now: datetime) -> dict[str, Any]:
    own = {"tenant": person.tenant_id}
    head = ChainHead.objects.filter(**own).values_list("seq", flat=True).first() or 0
    signed = Checkpoint.objects.filter(**own).order_by("-seq").first()
    places = [_place(each, signed, now) for each in Destination.objects.filter(**own).order_by("id")]
    return {
        "head": head,
        "signed": signed,
        "places": places,
        "troubled": [each for each in places if each.words.tone in ("failure", "warning")],
        "outside": max((each.destination.sent_seq or 0 for each in places), default=0),
        "unsigned": Unsigned.objects.filter(**own).first(),
        "check": ChainCheck.objects.filter(**own).first(),
    }


def signing_keys(person: Person) -> dict[str, Any]:
    handovers = Handover.objects.filter(tenant=person.tenant_id).order_by("-id")
    return {"key_id": keys.id_of(keys.newest()), "handovers": handovers}


def _place(destination: Destination, signed: Checkpoint | None, now: datetime) -> Place:
    names = {"mail": f"Mail to {destination.address}", "webhook": f"Webhook {destination.address}"}
    name = names.get(destination.medium, "The operator’s folder")
    how_often = INTERVALS.get(int(destination.every.total_seconds()), "Each one")
    return Place(destination, name, how_often, _words(destination, signed, now))


def _words(destination: Destination, signed: Checkpoint | None, now: datetime) -> Words:
    at = destination.sent_at
    last = f"It has receipts up to {destination.sent_seq:,}, sent {times.at(at)}." if at else ""
    if destination.failures:
        retry = f"Sayso tries again {times.at(max(destination.due_at, now))}."
        return Words("Failing", "failure", f"{destination.detail} {retry} {last}")
    if signed and signed.hash != destination.sent and max(destination.due_at, signed.signed_at) < now - LATE_AFTER:
        return Words("Late", "warning", f"No worker has sent the newest checkpoint. {last}")
    return Words("Sent", "success", last) if last else Words("Waiting", "neutral", "Nothing has been sent yet.")
