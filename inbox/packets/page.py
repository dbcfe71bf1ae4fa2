"""Gathers the parts of a decision's page."""

from typing import Any

from decisions.responses import LONGEST_REASON
from inbox import queue
from inbox.packets import evidence, notices, watch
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
    asking = options.can["approve"] and not is_result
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
        "next_id": next_id,
        "waiting_count": waiting_count,
        "uses_inbox": may(person, Permission.USE_INBOX),
        "sees_attention": may(person, Permission.SEE_ATTENTION),
        "poll": watch.next_poll(decision, packet.now, asking=asking),
        "longest_note": LONGEST_REASON,
    }


def facts_context(packet: Packet) -> dict[str, Any]:
    """The parts that a new read may change while the digest stays the same."""
    return {"records": evidence.records_read(packet), "freshness": evidence.freshness(packet)}
