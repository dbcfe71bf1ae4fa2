"""Where a provider's records and the receipts differ."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from decisions import access
from decisions.provider_checks import schedule
from inbox.audit.access import AUDIT
from inbox.forms import StorableText
from inbox.tenant_form import TenantForm
from inbox.viewer import page
from org.access import Permission, may
from org.models import Person

PAGE_SIZE = 50


class CheckNowForm(TenantForm):
    connection = StorableText(max_length=100, widget=forms.HiddenInput)


@require_http_methods(["GET", "HEAD", "POST"])
@page(AUDIT)
def providers(request: HttpRequest, person: Person) -> HttpResponse:
    may_start, form, now = may(person, Permission.ADMINISTER), CheckNowForm(request, person), timezone.now()
    if form.is_bound and not may_start:
        raise PermissionDenied
    if form.submit(lambda given: schedule.request(person, given["connection"], now)):
        messages.success(request, "The check starts within a few seconds. Reload this page to see what it found.")
        return redirect("audit_providers")
    shown = Paginator(access.discrepancies(person).order_by("-id"), PAGE_SIZE).get_page(request.GET.get("page"))
    items = access.escalations(person).filter(key__in=[str(each.id) for each in shown]).select_related("settled_by")
    by_finding = {each.key: each for each in items}
    context = {
        "form": form,
        "may_start": may_start,
        "may_settle": may(person, Permission.SEE_ATTENTION),
        "checks": schedule.active().filter(tenant=person.tenant_id).order_by("connection"),
        "page": shown,
        "findings": [(each, by_finding.get(str(each.id))) for each in shown],
        "now": now,
    }
    return render(request, "audit/providers.html", context, status=form.status)
