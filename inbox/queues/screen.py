"""The packets that share a screen, such as a refund and its reply. Each is decided by itself."""

from django.db.models import Q, QuerySet

from decisions import remit
from decisions.for_viewer import ForViewer
from decisions.models import Decision
from decisions.states import AT_GATE
from inbox.finding import whole_decisions
from inbox.packets.packet import Packet
from org.compiled import Given, among
from org.models import Person

MOST_PACKETS = 3


@ForViewer
def _tied(person: Person) -> QuerySet[Decision]:
    # `~Q(after=[])` is the condition of the index.
    tied = Q(among("id", "after")) | Q(~Q(after=[]), after__overlap=Given("named"))
    waiting = whole_decisions(person).filter(tied, remit.routed_to(person), state__in=AT_GATE, closed_at=None)
    return waiting.exclude(pk=Given("id")).exclude(subject=person.email).order_by("id")[: MOST_PACKETS - 1]


def screen_of(packet: Packet) -> list[Packet]:
    """It, with what it follows and what follows it, as far as those still wait at this person's gates."""
    person, decision = packet.person, packet.decision
    others = _tied(person, id=decision.id, after=decision.after, named=[decision.id, *decision.after])
    packets = [packet, *(Packet(person, each) for each in others)]
    shown = {each.decision.id for each in packets}
    # An edit gives a decision a new id, so ids alone don't say which comes first.
    return sorted(packets, key=lambda each: (len(shown.intersection(each.decision.after)), each.decision.id))
