"""The page on which a reviewer changes a proposal's params."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from decisions import looking, responses
from decisions.models import Response
from decisions.refusals import AlreadyAnswered, Changed, Refusal
from inbox.accounts import kept_notes
from inbox.finding import find, whole_decisions
from inbox.packets import notices
from inbox.packets.alternatives import alternatives_of, changes_to
from inbox.packets.edit_form import EditForm
from inbox.packets.packet import Packet
from inbox.packets.related import has_followers
from inbox.viewer import page
from org.models import Person

EDIT = Response.Kind.EDIT


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def edit(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    packet = Packet(*find(request, person, whole_decisions, decision_id))
    person, posted = packet.person, request.POST if request.method == "POST" else None
    looking.note_decisions(person, [packet.decision])
    home = "inbox_item" if request.GET.get("from") == "inbox" else "decision"
    obstacle = responses.obstacle(person, EDIT, packet.decision, packet.responses, packet.book, packet.now)
    chosen = next((each for each in alternatives_of(packet) if each.key == request.GET.get("option")), None)
    start = chosen.params if chosen else None
    refusal, form = obstacle, None if obstacle else EditForm(packet, posted, start)
    if form and form.is_valid():
        try:
            responses.respond(person, decision_id, form.edit())
            return redirect(request.get_full_path())
        except Refusal as error:
            refusal, packet = error, Packet(*find(request, person, whole_decisions, decision_id))
    has_corrected = any((each.person, each.kind) == (person, Response.Kind.CORRECT) for each in packet.responses)
    if isinstance(refusal, AlreadyAnswered) or has_corrected:
        return redirect(home, packet.decision.superseded_by_id or decision_id)

    # The form keeps the digest that it was opened with, until the page has said what changed since.
    seen = form.cleaned_data.get("digest", "") if form and form.is_bound else ""
    digest = seen if seen and not isinstance(refusal, Changed) else packet.decision.digest
    context = {"packet": packet, "form": form, "digest": digest, "back_url": reverse(home, args=[decision_id])}
    if form:
        form.initial = kept_notes.as_initial(request, decision_id, "reason")
        context["has_followers"] = has_followers(packet)
    elif posted:
        context["unrecorded"] = posted.get("reason", "")
    if form and start:
        context |= {"chosen": chosen, "filled_in": changes_to(packet, start)}
    if refusal and posted is None:
        context["notice"] = notices.Notice("This cannot be edited", [str(refusal)])
    elif refusal:
        context["notice"] = notices.refused(packet, refusal, EDIT, seen)
    status = refusal.status if refusal else 200 if posted is None else 400
    return render(request, "decisions/edit.html", context, status=status)
