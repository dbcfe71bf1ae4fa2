"""A decision's events in plain words."""

from dataclasses import dataclass
from datetime import datetime

from decisions import reveals
from decisions.models import Event, Response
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
    "decision.needs_evidence": "Sent back to the agent for evidence",
    "response.advise": "Advice, not approval, from {who}",
    "advice.asked": "A rule put a question to the expert",
    "approval.voided": "An approval no longer counts",
    "evidence.refused": "The agent’s evidence was not used",
    "security.flagged": "Suspected instructions flagged",
    "gate.too_slow": "Human response too slow",
    "holding_reply.proposed": "Sayso proposed a holding reply",
    "holding_reply.failed": "Sayso could not make a holding reply",
    "case.handed_back": "Case handed back to the agent by {who}",
    "spot_check.fine": "Spot check by {who}: it was right",
    "spot_check.wrong": "Spot check by {who}: it was wrong",
    reveals.EVENT: "Contact and payment details revealed to {who}",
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
    f"settled.{Resolution.GO_ON}": "Found not to have happened, and sent on, by {who}",
    f"settled.{Resolution.CANCEL}": "Cancelled by {who}",
    f"settled.{Resolution.HARMLESS}": "Flagged text cleared as harmless by {who}",
    f"settled.{Resolution.DEALT_WITH}": "Marked as dealt with by {who}",
    f"settled.{Resolution.DISMISS}": "Dismissed by {who}",
}
# Where a person said so, and Sayso did not find it by reading.
SAID = {"shadow.agree": "{who} agreed with it", "shadow.disagree": "{who} disagreed with it"}
SAID |= {"outcome.positive": "{who} found it useful", "outcome.negative": "{who} did not find it useful"}
CHECKED_AGAIN = "Back from the agent, to be checked again"
# The note of each is the digest that was seen.
_WITH_A_DIGEST = ("packet.opened", reveals.EVENT)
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
    who = (
        event.person.name
        if event.person
        else "Sayso"
        if packet.decision.parent_id or packet.is_saysos_own
        else packet.decision.agent.name
    )
    if event.kind == f"response.{Response.Kind.APPROVE}":
        given = (each for each in packet.responses if (each.person_id, each.at) == (event.person_id, event.at))
        who += "".join(f", for {each.on_behalf_of.name}" for each in given if each.on_behalf_of)
    phrases = EVENTS | SAID if event.person else EVENTS
    if packet.decision.request_id:
        phrases = phrases | {f"decision.{State.HUMAN_DECIDED}": wording.DECIDED.label}
    if event.source == State.NEEDS_EVIDENCE:
        phrases = phrases | {f"decision.{State.PROPOSED}": CHECKED_AGAIN}
    text = phrases.get(event.kind, humanized(event.kind)).format(who=who)
    # What a person asked for is already the note of their response.
    is_echo = event.person is not None and event.kind == f"decision.{State.NEEDS_EVIDENCE}"
    is_silent = is_echo or event.kind in _WITH_A_DIGEST or event.note == f"{text}."
    family, _, name = event.kind.partition(".")
    words = {"decision": wording.STATES, "outcome": wording.LATER, "shadow": wording.LATER}.get(family, {}).get(name)
    tone = words.tone if words and words.tone != "info" else "neutral"
    return Line(event.at, text, "" if is_silent else event.note, tone)
