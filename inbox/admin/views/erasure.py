"""Erasing a person, and the legal holds that stop it."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone

from decisions.erasure import legal_holds, requesting, steps
from decisions.erasure.whom import Whom
from decisions.models import Erasure, LegalHold
from decisions.refusals import Refusal
from inbox.accounts.views.guards import detour_to_confirm
from inbox.admin.views.common import page_of, posted, shows_and_takes_a_form, warn
from inbox.erasure.forms import HoldForm, ReasonForm, WhomForm
from inbox.erasure.tables import CATALOGUE
from org.models import Person

PATIENCE_S = 1  # after which a worker carries on


@shows_and_takes_a_form
def overview(request: HttpRequest, person: Person) -> HttpResponse:
    tenant, form = person.tenant, WhomForm(person.tenant, posted(request))
    if form.is_valid():
        try:
            job = requesting.preview(tenant, form.cleaned_data["whom"], by=person, now=timezone.now())
        except Refusal as refusal:
            form.add_error("identifiers", str(refusal))
        else:
            return _work_on(job.id)
    jobs = Erasure.objects.filter(tenant=tenant).select_related("by").order_by("-id")
    context = {
        "form": form,
        "days": tenant.retention_days,
        "next_pass": jobs.filter(state=Erasure.State.SCHEDULED).first(),
        "is_stopped": legal_holds.stops(tenant, None),
        "holds": LegalHold.objects.filter(tenant=tenant).select_related("by").order_by("-id"),
        "page": page_of(request, jobs.exclude(state=Erasure.State.SCHEDULED).exclude(days__isnull=False, counts={})),
    }
    return TemplateResponse(request, "admin/erasure/overview.html", context)


@shows_and_takes_a_form
def one(request: HttpRequest, person: Person, job_id: UUID) -> HttpResponse:
    tenant, job = person.tenant, get_object_or_404(Erasure, tenant=person.tenant_id, pk=job_id)
    try:
        match request.POST.get("do"):
            case "erase":
                if detour := detour_to_confirm(request):
                    return detour
                requesting.confirm(tenant, job.id, request.POST.get("typed", ""), by=person, now=timezone.now())
                return _work_on(job.id)
            case "recount" if job.state == Erasure.State.PREVIEWED:
                return _work_on(requesting.preview(tenant, Whom(**job.whom), by=person, now=timezone.now()).id)
            case "discard":
                requesting.discard(tenant, job.id)
                messages.success(request, "Discarded. Nothing was erased.")
                return redirect("admin:erasure")
    except Refusal as refusal:
        # Not as a message, which would keep their address in a cookie or the session.
        return _show(request, job, str(refusal))
    return _show(request, job)


@shows_and_takes_a_form
def place_hold(request: HttpRequest, person: Person) -> HttpResponse:
    form = HoldForm(person.tenant, posted(request))
    if not form.is_valid():
        return TemplateResponse(request, "admin/erasure/hold.html", {"form": form})
    given = form.cleaned_data
    legal_holds.place(person.tenant, given["whom"], given["reason"], by=person, now=timezone.now())
    messages.success(request, "The legal hold is in force.")
    return redirect("admin:erasure")


@shows_and_takes_a_form
def release_hold(request: HttpRequest, person: Person, hold_id: UUID) -> HttpResponse:
    hold, form = get_object_or_404(LegalHold, tenant=person.tenant_id, pk=hold_id), ReasonForm(posted(request))
    if not form.is_valid():
        return TemplateResponse(request, "admin/erasure/hold.html", {"form": form, "hold": hold})
    try:
        legal_holds.release(person.tenant, hold.id, form.cleaned_data["reason"], by=person, now=timezone.now())
    except Refusal as refusal:
        warn(request, str(refusal))
    else:
        messages.success(request, "The legal hold is released.")
    return redirect("admin:erasure")


def _work_on(job_id: UUID) -> HttpResponse:
    steps.work(job_id, CATALOGUE, patience_s=PATIENCE_S)
    return redirect("admin:erasure_one", job_id)


def _show(request: HttpRequest, job: Erasure, refusal: str = "") -> HttpResponse:
    context = {"job": job, "obstacles": requesting.obstacles(job), "refusal": refusal}
    return TemplateResponse(request, "admin/erasure/one.html", context)
