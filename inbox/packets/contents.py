"""Gathers what a packet shows, apart from the ways to answer it."""

from typing import Any
from uuid import UUID

from decisions import obstacles
from decisions.models import Escalation, HumanRequest, Question, Response
from decisions.states import Block
from inbox.addressees import names_of
from inbox.display.values import Difference
from inbox.packets import evidence, notices, related
from inbox.packets.alternatives import alternatives_of
from inbox.packets.assessment import assessment_of
from inbox.packets.citations import cited_by_agent
from inbox.packets.claims import view_of
from inbox.packets.consequences import consequences
from inbox.packets.deadline import time_budget_of
from inbox.packets.message import Message, message_of
from inbox.packets.packet import Packet
from org.access import Permission, may
from policy.diff import diff
from policy.priorities import URGENT


def contents_context(packet: Packet) -> dict[str, Any]:
    decision, earlier_params = packet.decision, related.earlier_params(packet)
    ties, message = related.ties_of(packet), message_of(packet, earlier_params)
    cautions, alternatives = cautions_context(packet, earlier_params), alternatives_of(packet)
    edit = obstacles.obstacle(packet.person, Response.Kind.EDIT, decision, packet.responses, packet.book, packet.now)
    ties = [*ties, *related.prior_to(packet, ties)]
    shown_ties, folded_ties = related.shown_and_folded(ties)
    shown = {
        "is_urgent": packet.at_gate and decision.priority == URGENT,
        "about": decision.subject and names_of(packet.person, [decision.subject])[decision.subject],
        "consequences": consequences(packet),
        "security_item": _security_item(packet),
        "why": why_of(packet, message),
        "changed": [*packet.changed, *notices.last_read_changes(packet)],
        "message": message,
        **facts_context(packet),
        **cautions,
        "missing": evidence.missing(packet, cautions["cited"]),
        "ties": ties,
        "shown_ties": shown_ties,
        "folded_ties": folded_ties,
        "stand_ins": [each for each in packet.responses if each.on_behalf_of and not each.voided_at],
        "alternatives": [each for each in alternatives if not each.is_agents],
        "agents_alternatives": [each for each in alternatives if each.is_agents],
        "may_edit": edit is None,
        "agents_view": view_of(packet),
        "assessment": assessment_of(packet),
        "time_budget": time_budget_of(packet),
        **_human_only_context(packet),
    }
    # The offer to reveal stands above these, and must know whether they hide anything.
    typed = [*(each.reason for each in packet.responses), *(each.text for each in cautions["questions"])]
    packet.unrevealed.text("\n".join([*typed, shown["asked"].text if decision.request_id else ""]))
    return shown | {"has_details": packet.unrevealed.has_hidden}


def facts_context(packet: Packet) -> dict[str, Any]:
    """The parts that a new read may change while the digest stays the same."""
    return {"records": evidence.records_read(packet), "freshness": evidence.freshness(packet)}


def cautions_context(packet: Packet, earlier_params: dict[str, Any] | None) -> dict[str, Any]:
    """What colleagues changed or asked, and what is in doubt. No page offers to approve without these."""
    return {
        "edits": _edits(packet, earlier_params),
        "cited": cited_by_agent(packet),
        "doubts": evidence.doubts(packet),
        "questions": _questions(packet),
    }


def why_of(packet: Packet, message: Message | None) -> list[str]:
    """A message gives the reasons for its tier itself."""
    others = [reason for reason in packet.why if not (message and reason in message.why)]
    return others or ["A person always reads a message in tier A."] * bool(packet.why)


def _edits(packet: Packet, earlier: dict[str, Any] | None) -> list[Difference]:
    """But for the text of a message, which has a comparison of its own."""
    if earlier is None:
        return []
    in_message = ("params", packet.review.get("message", {}).get("param"))
    changes = diff({"params": earlier}, {"params": packet.decision.params})
    return packet.values.differences([each.as_json() for each in changes if each.path[:2] != in_message])


def _questions(packet: Packet) -> list[Question]:
    if not ("consult" in packet.review or packet.has_had(Response.Kind.CONSULT, Response.Kind.ADVISE)):
        return []
    return list(packet.decision.questions.select_related("asked_by", "answered_by").order_by("asked_at", "id"))


def _security_item(packet: Packet) -> UUID | None:
    if Block.SECURITY not in packet.decision.blocked_by or not may(packet.person, Permission.SEE_ATTENTION):
        return None
    items = packet.decision.escalations.filter(kind=Escalation.Kind.SECURITY, settled_at=None)
    return items.values_list("id", flat=True).first()


def _human_only_context(packet: Packet) -> dict[str, Any]:
    decision = packet.decision
    if not decision.request_id:
        return {}
    return {
        "asked": HumanRequest.objects.select_related("person").get(pk=decision.request_id),
        "assignee": names_of(packet.person, [decision.assignee])[decision.assignee],
    }
