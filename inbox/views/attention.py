"""What is stuck, and the forms that settle it."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from decisions import access, settling
from decisions.refusals import Refusal, TooLate
from decisions.responses import LONGEST_REASON
from inbox import attention
from inbox.display import times
from inbox.display.troubles import RESOLUTIONS
from inbox.finding import find
from inbox.forms import SettleForm, complaint
from inbox.viewer import page
from org.access import Permission, may
from org.models import Person


@require_safe
@page(Permission.SEE_ATTENTION)
def items(request: HttpRequest, person: Person) -> HttpResponse:
    shown = Paginator(attention.open_items(person), attention.PAGE_SIZE).get_page(request.GET.get("page"))
    described = attention.describe(person, attention.in_detail(list(shown)))
    context = {"page": shown, "items": described, "longest_note": LONGEST_REASON}
    return render(request, "attention/attention.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def item(request: HttpRequest, person: Person, item_id: UUID) -> HttpResponse:
    person, escalation = find(request, person, lambda who: attention.with_details(access.escalations(who)), item_id)
    if not may(person, Permission.SEE_ATTENTION):
        raise PermissionDenied
    refusal = None
    if request.method == "POST" and not escalation.settled_at:
        form = SettleForm(request.POST)
        try:
            if not form.is_valid():
                raise Refusal(complaint(form))
            settling.settle(person, escalation, form.cleaned_data["resolution"], form.cleaned_data["reason"])
        except TooLate:
            escalation.refresh_from_db()
        except Refusal as error:
            refusal = error
        else:
            messages.success(request, RESOLUTIONS[form.cleaned_data["resolution"]][1])
            return redirect("attention")
    if escalation.settled_at:
        by = f" by {escalation.settled_by.name}" if escalation.settled_by else ""
        messages.info(request, f"This was already settled{by} {times.at(escalation.settled_at)}.")
        return redirect("decision", escalation.decision_id) if escalation.decision_id else redirect("attention")
    context = {
        "items": attention.describe(person, [escalation]),
        "refusal": refusal,
        "note": request.POST.get("reason", ""),
        "longest_note": LONGEST_REASON,
    }
    return render(request, "attention/attention.html", context, status=refusal.status if refusal else 200)
