from functools import partial
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from decisions import looking, rating
from decisions.disputes import access
from decisions.disputes.actions import TIME_TO_ANSWER, open_dispute
from decisions.models import Decision, Dispute
from decisions.refusals import Refusal
from inbox.finding import find
from inbox.me import actions, disputes, download, facts
from inbox.me.forms import ObjectionForm, StepForm
from inbox.me.overview import PAGE_SIZE, overview
from inbox.packets.receipt import receipt_of
from inbox.viewer import page
from org.models import Fact, Person


@require_safe
@page()
def me(request: HttpRequest, person: Person) -> HttpResponse:
    if (context := overview(person, request.GET)) is None:
        raise BadRequest
    return render(request, "me/me.html", context | {"person": person})


@require_safe
@page()
def my_data(request: HttpRequest, person: Person) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=f"{person.tenant.slug}-my-data.json")
    headers = {"Content-Disposition": disposition}
    return StreamingHttpResponse(download.chunks(person), content_type="application/json", headers=headers)


@require_safe
@page()
def action(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    person, decision = find(request, person, _own_actions, decision_id)
    [shown] = actions.shown_to(person, [decision])
    used = facts.rows(person, list(facts.about(person).filter(uses__decision=decision)[:PAGE_SIZE]))
    context = {"action": shown, "facts": used, "sealed": receipt_of(decision)}
    return render(request, "me/action.html", context)


@require_POST
@page()
def mark(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    person, _ = find(request, person, _own_actions, decision_id)
    if (said := request.POST.get("useful")) not in ("yes", "no"):
        raise BadRequest
    try:
        rating.rate(person, decision_id, is_useful=said == "yes")
        messages.success(request, f"Marked as {'useful' if said == 'yes' else 'not useful'}.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("me")


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def dispute_action(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    person, decision = find(request, person, _own_actions, decision_id)
    return _object(request, person, decision, {"action": actions.shown_to(person, [decision])[0]})


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def dispute_fact(request: HttpRequest, person: Person, fact_id: UUID) -> HttpResponse:
    person, fact = find(request, person, facts.about, fact_id)
    return _object(request, person, fact, {"row": facts.rows(person, [fact])[0]})


@require_safe
@page()
def all_disputes(request: HttpRequest, person: Person) -> HttpResponse:
    shown = Paginator(disputes.listed(person), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [(each, disputes.title_of(each), disputes.STATES[each.state]) for each in shown]
    return render(request, "me/disputes.html", {"page": shown, "rows": rows, "person": person})


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def dispute(request: HttpRequest, person: Person, dispute_id: UUID) -> HttpResponse:
    person, found = find(request, person, disputes.listed, dispute_id)
    form = StepForm(request)
    if form.submit(partial(disputes.take_step, person, found)):
        return redirect("dispute", dispute_id)
    if form.is_bound:
        found.refresh_from_db()
    looking.note(person, [found.person.email], "opened your dispute, to answer it")
    context = disputes.story(found) | {"form": form, "is_own": found.person_id == person.id}
    return render(request, "me/dispute.html", context, status=form.status)


def _own_actions(person: Person) -> QuerySet[Decision]:
    return actions.whole(access.actions_about(person))


def _object(request: HttpRequest, person: Person, matter: Fact | Decision, context: dict[str, Any]) -> HttpResponse:
    form = ObjectionForm(request)
    if form.submit(partial(open_dispute, person, matter)):
        return redirect("dispute", form.result.id)
    earlier = matter.disputes.filter(person=person).exclude(state=Dispute.State.WITHDRAWN).first()
    if earlier:
        return redirect("dispute", earlier.id)
    context |= {"form": form, "resolver": access.first_resolver(person), "due": timezone.now() + TIME_TO_ANSWER}
    return render(request, "me/object.html", context, status=form.status)
