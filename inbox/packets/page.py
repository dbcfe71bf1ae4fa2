"""Gathers the parts of a decision's page."""

from typing import Any

from decisions.models import HumanRequest
from decisions.responses import LONGEST_REASON
from decisions.stages import shadow
from inbox import queue
from inbox.addressees import names_of
from inbox.display import wording
from inbox.packets import evidence, notices, watch
from inbox.packets.assessment import assessment_of
from inbox.packets.claims import claims_of
from inbox.packets.consequences import consequences
from inbox.packets.options import options_of
from inbox.packets.outcome import outcome_of
from inbox.packets.packet import Packet
from inbox.packets.related import ties_of
from org.access import Permission, may


def packet_context(packet: Packet, *, is_result: bool) -> dict[str, Any]:
    """A result follows an answer or a poll, so it never has an Approve button: a finger may still be there."""
    person, decision = packet.person, packet.decision
    options, claims = options_of(packet), claims_of(packet)
    outcome = outcome_of(packet, options)
    asking = (options.can["approve"] and not is_result) or options.can["record"]
    offers_next = outcome and not options.can["approve"] and may(person, Permission.USE_INBOX)
    next_id, waiting_count = (offers_next and queue.next_up(person)) or (None, 0)
    return {
        "packet": packet,
        "decision": decision,
        "options": options,
        "outcome": outcome,
        "is_result": is_result,
        "asking": asking,
        "is_back": options.can["approve"] and is_result,
        "consequences": consequences(packet),
        "changed": [*packet.changed, *notices.last_read_changes(packet)],
        "ties": ties_of(packet),
        **facts_context(packet),
        "claims": claims,
        "missing": evidence.missing(packet, claims),
        "doubts": evidence.doubts(packet),
        "assessment": assessment_of(packet),
        "has_note_field": options.can["record"] or (options.can["reject"] and packet.at_gate),
        **_human_only_context(packet),
        "agreement": wording.LATER.get(decision.outcome),
        "may_mark": packet.is_practice and shadow.may_mark(person, decision, packet.book),
        "next_id": next_id,
        "waiting_count": waiting_count,
        "uses_inbox": may(person, Permission.USE_INBOX),
        "sees_attention": may(person, Permission.SEE_ATTENTION),
        "poll": watch.next_poll(decision, packet.now, asking=asking),
        "longest_note": LONGEST_REASON,
    }


def _human_only_context(packet: Packet) -> dict[str, Any]:
    decision = packet.decision
    if not decision.request_id:
        return {}
    return {
        "asked": HumanRequest.objects.select_related("person").get(pk=decision.request_id),
        "assignee": names_of(packet.person, [decision.assignee])[decision.assignee],
    }


def facts_context(packet: Packet) -> dict[str, Any]:
    """The parts that a new read may change while the digest stays the same."""
    return {"records": evidence.records_read(packet), "freshness": evidence.freshness(packet)}
