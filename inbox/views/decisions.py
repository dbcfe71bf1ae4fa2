"""The two pages that show a packet. Each takes its own answers, so a refusal is shown where it was given."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from decisions import responses
from decisions.refusals import AlreadyAnswered, Refusal
from inbox.finding import find, whole_decisions
from inbox.forms import AnswerForm, complaint
from inbox.packets import notices
from inbox.packets.packet import Packet
from inbox.packets.page import packet_context
from inbox.packets.receipt import receipt_of
from inbox.packets.timeline import timeline
from inbox.queue import queue_of
from inbox.viewer import page
from org.access import Permission, may
from org.models import Person

RESULT = "result"  # in the query string


@require_safe
@page(Permission.USE_INBOX)
def inbox(request: HttpRequest, person: Person) -> HttpResponse:
    return render(request, "inbox/inbox.html", {"queue": queue_of(person, request.GET.get("page"))})


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def inbox_item(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    packet = Packet(*find(request, person, whole_decisions, decision_id))
    if not may(packet.person, Permission.USE_INBOX):
        if request.method == "POST":
            raise PermissionDenied
        return redirect("decision", decision_id)
    return _serve(
        request, packet, "inbox/inbox.html", lambda shown: {"queue": queue_of(shown.person, request.GET.get("page"))}
    )


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def decision(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    packet = Packet(*find(request, person, whole_decisions, decision_id))
    return _serve(
        request,
        packet,
        "decisions/decision.html",
        lambda shown: {"timeline": timeline(shown), "sealed": receipt_of(shown.decision)},
    )


def _serve(
    request: HttpRequest, packet: Packet, template: str, beside: Callable[[Packet], dict[str, Any]]
) -> HttpResponse:
    person, status, refusal_context = packet.person, 200, {}
    is_result = RESULT in request.GET and request.method != "POST"
    if request.method == "POST":
        form = AnswerForm(request.POST)
        if (refusal := _answer(packet, form)) is None:
            return redirect(_own_url(request, is_result=True))
        packet = Packet(*find(request, person, whole_decisions, packet.decision.id))
        given = form.cleaned_data
        notice = notices.refused(packet, refusal, given.get("response", ""), given.get("digest", ""))
        refusal_context = {"notice": notice, "note": request.POST.get("reason", "")}
        # htmx shows no body that comes with an error status.
        status = 200 if request.headers.get("HX-Request") else refusal.status
    elif request.method == "GET" and not is_result:
        responses.open_packet(person, packet.decision)
    urls = {"own_url": _own_url(request, is_result=False), "result_url": _own_url(request, is_result=True)}
    context = packet_context(packet, is_result=is_result) | beside(packet) | urls | refusal_context
    return render(request, template, context, status=status)


def _answer(packet: Packet, form: AnswerForm) -> Refusal | None:
    if not form.is_valid():
        return Refusal(complaint(form))
    try:
        responses.respond(packet.person, packet.decision.id, form.answer(form.cleaned_data["response"]))
    except AlreadyAnswered:
        return None
    except Refusal as refusal:
        return refusal
    return None


def _own_url(request: HttpRequest, *, is_result: bool) -> str:
    number = request.GET.get("page", "")
    query = [f"page={number}"] if number.isascii() and number.isdigit() and len(number) < 8 else []
    return f"{request.path}?{'&'.join([*query, RESULT] if is_result else query)}".rstrip("?")
