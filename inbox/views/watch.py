"""Answers the polls of an open packet. It changes no decision."""

from uuid import UUID

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import trigger_client_event

from decisions import looking
from inbox.finding import find, whole_decisions
from inbox.packets import evidence, notices
from inbox.packets.contents import facts_context
from inbox.packets.options import options_of
from inbox.packets.packet import Packet
from inbox.packets.watch import Seen, next_poll, stamp
from inbox.queues import reading
from inbox.viewer import page
from org.models import Person


@require_safe
@page()
def watch(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    # A tab in the background must not move the others to its tenant.
    packet = Packet(*find(request, person, whole_decisions, decision_id, switching=False))
    decision, form = packet.decision, Seen(request.GET)
    if not form.is_valid():
        raise BadRequest
    seen = form.cleaned_data
    if (seen["stamp"], seen["digest"]) == (stamp(packet), decision.digest):
        poll = next_poll(packet, asking=seen["asking"], polls=seen["polls"])
        context: dict[str, object] = {"packet": packet, "decision": decision, "poll": poll}
        context["freshness"] = evidence.freshness(packet)
        if packet.at_gate and decision.quorum > 1:
            context["options"] = options_of(packet)
        if seen["asking"] and seen["present"]:
            reading.renew(packet.person, decision.id)
        if seen["precheck"] != decision.precheck_id:
            looking.note_decisions(packet.person, [decision])
            context |= facts_context(packet) | {"has_new_facts": True}
        return render(request, "decisions/watch/unmoved.html", context)
    if seen["asking"]:
        context = {"packet": packet, "decision": decision, "notice": notices.moved_on(packet, seen["digest"])}
        return render(request, "decisions/watch/overtaken.html", context)
    return trigger_client_event(HttpResponse(status=204), "decision-moved")
