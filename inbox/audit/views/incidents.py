"""What operators have been let to read in full, and what they read."""

from collections import defaultdict
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from decisions import access, incidents
from decisions.models import Incident
from inbox.audit import log
from inbox.audit.access import AUDIT
from inbox.audit.incident_form import EndForm, IncidentForm
from inbox.viewer import page
from org.access import Permission, may
from org.models import Person

PAGE_SIZE = 10
MOST_READINGS = 200  # for a whole page. The reveal log has them all


@require_http_methods(["GET", "HEAD", "POST"])
@page(AUDIT)
def overview(request: HttpRequest, person: Person) -> HttpResponse:
    may_admit, form, now = may(person, Permission.ADMIT_OPERATORS), IncidentForm(request, person), timezone.now()
    if form.is_bound and not may_admit:
        raise PermissionDenied
    if form.submit(lambda given: incidents.open_one(person, given["reason"], form.scope, given["lasts"], now)):
        messages.success(request, "The incident is open. Give the operator the command shown with it.")
        return redirect("audit_incidents")
    every = Incident.objects.filter(tenant=person.tenant_id).select_related("granted_by", "ended_by").order_by("-id")
    shown = Paginator(every, PAGE_SIZE).get_page(request.GET.get("page"))
    readings: defaultdict[UUID | None, list[log.Line]] = defaultdict(list)
    sealed = access.receipts(person).filter(kind=incidents.READ, ref__in=[each.id for each in shown])
    for receipt in sealed.order_by("-seq")[:MOST_READINGS]:
        readings[receipt.ref] += log.sealed_in(receipt)
    context = {
        "form": may_admit and form,
        "page": shown,
        "slug": person.tenant.slug,
        "incidents": [(each, each.is_open(now), readings[each.id]) for each in shown],
    }
    return render(request, "audit/incidents.html", context, status=form.status)


@require_POST
@page(Permission.ADMIT_OPERATORS)
def end(request: HttpRequest, person: Person) -> HttpResponse:
    form = EndForm(request, person)
    if form.submit(lambda given: incidents.end(person, given["incident"], timezone.now())):
        messages.success(request, "Ended. Operators get receipts without their personal values again.")
    else:
        messages.error(request, str(form.non_field_errors()[0]))
    return redirect("audit_incidents")
