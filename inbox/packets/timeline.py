"""A decision's events in plain words."""

from dataclasses import dataclass
from datetime import datetime

from decisions.models import Event
from decisions.settling import Resolution
from decisions.states import State
from inbox.display import wording
from inbox.display.text import humanized
from inbox.packets.packet import Packet

EVENTS = {
    **{f"decision.{state}": words.label for state, words in wording.STATES.items()},
    **{f"response.{kind}": f"{verb} by {{who}}" for kind, verb in wording.ANSWERS.items()},
    "decision.proposed": "Proposed by {who}",
    "decision.awaiting_human": "Sent for a decision",
    "decision.holding": "Held before sending",
    "decision.packet_prepared": "Facts gathered for a person",
    "decision.shadowed": "Ended as a practice run",
    **{f"outcome.{label}": wording.LATER[label].label for label in ("positive", "negative", "unknown")},
    **{f"shadow.{label}": wording.LATER[label].label for label in ("agree", "disagree", "no_human_action")},
    "data.access": "Records released to {who}, for this purpose",
    "packet.opened": "Opened by {who}",
    "digest.changed": "The facts changed, so any earlier approval no longer counts",
    "gate.timed_out": "The deadline passed",
    "reconcile.found": "Found at the provider",
    "attempt.late_result": "The provider’s answer arrived late",
    f"settled.{Resolution.HAPPENED}": "Marked as having happened by {who}",
    f"settled.{Resolution.DID_NOT_HAPPEN}": "Marked as not having happened by {who}",
    f"settled.{Resolution.CHECK_AGAIN}": "Another check asked for by {who}",
    f"settled.{Resolution.ASK_AGAIN}": "Sent back for a decision by {who}",
    f"settled.{Resolution.CANCEL}": "Cancelled by {who}",
    f"settled.{Resolution.DEALT_WITH}": "Marked as dealt with by {who}",
    f"settled.{Resolution.DISMISS}": "Dismissed by {who}",
}
# Where a person said so, and Sayso did not find it by reading.
SAID = {"shadow.agree": "{who} agreed with it", "shadow.disagree": "{who} disagreed with it"}
# Each comes with a response that says the same.
_ECHOES = (f"decision.{State.REJECTED}", f"decision.{State.SUPERSEDED}")


@dataclass(frozen=True)
class Line:
    at: datetime
    text: str
    note: str
    tone: wording.Tone


def timeline(packet: Packet) -> list[Line]:
    events = packet.decision.events.exclude(kind__in=_ECHOES).select_related("person").order_by("id")
    return [_line(packet, event) for event in events]


def _line(packet: Packet, event: Event) -> Line:
    who = event.person.name if event.person else "Sayso" if packet.decision.parent_id else packet.decision.agent.name
    phrases = EVENTS | SAID if event.person else EVENTS
    if packet.decision.request_id:
        phrases = phrases | {f"decision.{State.HUMAN_DECIDED}": wording.DECIDED.label}
    text = phrases.get(event.kind, humanized(event.kind)).format(who=who)
    # The note of an opening is the digest that was seen.
    is_silent = event.kind == "packet.opened" or event.note == f"{text}."
    family, _, name = event.kind.partition(".")
    words = {"decision": wording.STATES, "outcome": wording.LATER, "shadow": wording.LATER}.get(family, {}).get(name)
    tone = words.tone if words and words.tone != "info" else "neutral"
    return Line(event.at, text, "" if is_silent else event.note, tone)
