"""The two pages that show a packet. Each takes its own answers, so a refusal is shown where it was given."""

from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe
from django_htmx.http import reselect, retarget
from django_htmx.middleware import HtmxDetails

from decisions import looking, responses
from decisions.refusals import AlreadyAnswered, Refusal, SignInAgain
from inbox import navigation
from inbox.accounts import freshness, kept_notes
from inbox.admin import corrections
from inbox.finding import find, whole_decisions
from inbox.forms import AnswerForm, complaint
from inbox.me.links import own_action
from inbox.packets import notices
from inbox.packets.packet import Packet
from inbox.packets.page import RESULT, packet_context
from inbox.packets.receipt import receipt_of
from inbox.packets.timeline import timeline
from inbox.queues import reading
from inbox.queues.aftermath import AFTER, aftermath_of, id_in
from inbox.queues.place import Place
from inbox.queues.queue import Queue
from inbox.queues.screen import screen_of
from inbox.viewer import page
from org.access import Permission, may
from org.models import Person

Context = dict[str, Any]


class Refused(NamedTuple):
    refusal: Refusal
    packet: Packet  # as it stands now
    notice: notices.Notice


@require_safe
@page(Permission.USE_INBOX)
def inbox(request: HttpRequest, person: Person) -> HttpResponse:
    queue = Queue(person, Place.of(request.GET))
    reading.start(person, [])
    navigation.count_with(request, "inbox", queue.count_mine)
    return render(request, "inbox/inbox.html", {"queue": queue})


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def inbox_item(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    packet = Packet(*find(request, person, whole_decisions, decision_id))
    if not may(packet.person, Permission.USE_INBOX):
        if request.method == "POST":
            raise PermissionDenied
        return redirect("decision", decision_id)
    queue, refused = Queue(packet.person, Place.of(request.GET)), None
    if request.method == "POST":
        refused = _answer(request, packet)
        if refused is None:
            return redirect(_onward(request, packet, queue))
        if isinstance(refused.refusal, SignInAgain):
            return _confirm_first(request, packet, request.path + queue.place.query)
        packet = refused.packet

    target = HtmxDetails(request).target or ""
    is_alone = target == f"panel-{decision_id}"  # the rest of the screen stays as it was read
    panels = [
        _panel(request, each, "inbox_item", queue, refused, is_named=each is packet)
        for each in ([packet] if is_alone else screen_of(packet))
    ]
    if not is_alone:
        _mark_as_read(request, packet.person, panels)
    last = id_in(request.GET.get(AFTER, ""))
    context = {"packet": packet, "decision": packet.decision, "panels": panels, "queue": queue}
    context |= {"last": last, "aftermath": aftermath_of(packet.person, last)}
    response = render(request, "inbox/inbox.html", context, status=_status(request, refused))
    if target.startswith("panel-") and not is_alone:  # an answer has led on to the next case
        return reselect(retarget(response, "#decision"), "#decision")
    return response


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def decision(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    try:
        packet, refused = Packet(*find(request, person, whole_decisions, decision_id)), None
    except Http404:
        if request.method != "POST" and (own := own_action(request, decision_id)):
            return redirect("my_action", own)
        raise
    if request.method == "POST":
        refused = _answer(request, packet)
        if refused is None:
            return redirect(f"{request.path}?{RESULT}")
        if isinstance(refused.refusal, SignInAgain):
            return _confirm_first(request, packet, request.path)
        packet = refused.packet
    panel = _panel(request, packet, "decision", Queue(packet.person, Place()), refused, is_named=True)
    _mark_as_read(request, packet.person, [panel])
    history: Context = {"timeline": timeline(packet), "sealed": receipt_of(packet.decision), "panels": [panel]}
    was_corrected = any(each.kind in corrections.WORDS for each in packet.responses)
    history["may_draft_a_rule"] = was_corrected and may(packet.person, Permission.ADMINISTER)
    return render(request, "decisions/decision.html", panel | history, status=_status(request, refused))


def _answer(request: HttpRequest, packet: Packet) -> Refused | None:
    form, person, decision_id = AnswerForm(request.POST), packet.person, packet.decision.id
    try:
        if not form.is_valid():
            raise Refusal(complaint(form))
        answer = form.answer(form.cleaned_data["response"], signed_in_at=freshness.signed_in_at(request))
        responses.respond(person, decision_id, answer)
    except AlreadyAnswered:
        return None
    except Refusal as refusal:
        packet, given = Packet(*find(request, person, whole_decisions, decision_id)), form.cleaned_data
        notice = notices.refused(packet, refusal, given.get("response", ""), given.get("digest", ""))
        return Refused(refusal, packet, notice)
    return None


def _confirm_first(request: HttpRequest, packet: Packet, way_back: str) -> HttpResponse:
    kept_notes.keep(request, packet.decision.id, request.POST.get("reason", ""))
    return freshness.send_to_confirm(request, way_back)


def _onward(request: HttpRequest, packet: Packet, queue: Queue) -> str:
    """An answer given by key leads to the next case. One given by tap stays, since a second tap may follow."""
    answered, onward = packet.decision.id, queue.onward()
    if request.POST.get("then") == "next":
        leaving = {each.decision.id for each in screen_of(packet)}
        if next_id := onward.next_up(leaving):
            return reverse("inbox_item", args=[next_id]) + onward.place.query_with(f"{AFTER}={answered}")
    below_another = f"#panel-{answered}" if packet.decision.after and not HtmxDetails(request) else ""
    return request.path + queue.place.query_with(RESULT) + below_another


def _panel(
    request: HttpRequest, packet: Packet, url_name: str, queue: Queue, refused: Refused | None, *, is_named: bool
) -> Context:
    """`is_named`: the address is this packet's, and not that of another on its screen."""
    said: Context = {}
    if refused and is_named:
        said = {"notice": refused.notice, "note": request.POST.get("reason", "")}
    elif request.method == "GET" and (note := kept_notes.take(request, packet.decision.id)) is not None:
        said = {"notice": notices.NOT_RECORDED, "note": note}
    is_result = is_named and RESULT in request.GET and not said
    if request.method == "GET" and not is_result:
        responses.open_packets(packet.person, [packet.decision])
    looking.note_decisions(packet.person, [packet.decision])
    path = reverse(url_name, args=[packet.decision.id])
    return packet_context(packet, path, queue, is_result=is_result) | said | {"is_named": is_named}


def _mark_as_read(request: HttpRequest, person: Person, panels: list[Context]) -> None:
    if request.method == "GET" and may(person, Permission.USE_INBOX):
        reading.start(person, [each["decision"].id for each in panels if each["asking"]])


def _status(request: HttpRequest, refused: Refused | None) -> int:
    # htmx shows no body that comes with an error status.
    return refused.refusal.status if refused and not HtmxDetails(request) else 200
