"""The other decisions that one is tied to, as far as the reader may see them."""

from typing import NamedTuple

from django.db.models import Q

from decisions import access
from decisions.models import Decision
from inbox.packets.packet import Packet
from inbox.summaries import Summary, slim, summarize


class Tie(NamedTuple):
    relation: str
    other: Summary | None  # None: not this reader's to see


def ties_of(packet: Packet) -> list[Tie]:
    decision, person = packet.decision, packet.person
    named = [each for each in (decision.parent_id, decision.superseded_by_id, *decision.after) if each]
    tied = access.visible(person).filter(Q(pk__in=named) | Q(parent=decision) | Q(superseded_by=decision))
    found = summarize(person, slim(tied).order_by("id"))
    unseen = set(decision.after) - {each.decision.id for each in found}
    return [*(Tie(_relation(decision, each.decision), each) for each in found), *(Tie("Follows", None) for _ in unseen)]


def _relation(decision: Decision, other: Decision) -> str:
    if other.id == decision.parent_id:
        return "Reverses"
    if other.parent_id == decision.id:
        return "Reversed by"
    if other.id == decision.superseded_by_id:
        return "Replaced by"
    return "Edited from" if other.superseded_by_id == decision.id else "Follows"
