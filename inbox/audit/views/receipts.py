"""Finding a receipt, reading it, and the log of who has."""

from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_safe

from decisions import access, looking
from inbox.audit import health, log, words
from inbox.audit.access import AUDIT
from inbox.audit.rows import body_of, row_of
from inbox.audit.search import PAGE_SIZE, Paged, Search
from inbox.audit.seen import seen_in
from inbox.display.values import as_json
from inbox.finding import find
from inbox.viewer import page
from org.access import may
from org.models import Person
from receipts import openings, terms
from receipts.models import Checkpoint, Receipt
from receipts.reading import is_intact, opened


@require_safe
@page(AUDIT)
def search(request: HttpRequest, person: Person) -> HttpResponse:
    form = Search(person, request.GET)
    context = health.standing(person, timezone.now()) | {"search": form}
    if not form.is_valid():
        return render(request, "audit/search.html", context, status=400)
    unindexed = terms.catch_up(person.tenant_id, words.read) if form.is_filtering else 0
    found, older_than = form.found()
    sought = (each.removeprefix("person:") for each in form.cleaned_data["person"])
    looking.note(person, sought, "searched the receipts for you")
    context |= {"rows": list(map(row_of, found)), "older_than": older_than, "unindexed": unindexed}
    return render(request, "audit/search.html", context)


@require_safe
@page(AUDIT)
def reveal_log(request: HttpRequest, person: Person) -> HttpResponse:
    form = Paged(person, request.GET)
    if not form.is_valid():
        raise BadRequest
    unindexed = terms.catch_up(person.tenant_id, words.read)
    found, older_than = form.page(form.having([[words.IN_THE_LOG]], form.earlier()))
    lines = log.lines(person, found, with_unsealed=not form.cleaned_data["before"])
    return render(request, "audit/log.html", {"lines": lines, "older_than": older_than, "unindexed": unindexed})


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def receipt(request: HttpRequest, person: Person, receipt_id: UUID) -> HttpResponse:
    person, found = find(request, person, access.receipts, receipt_id)
    if not may(person, AUDIT):
        raise PermissionDenied
    if request.method == "POST":
        openings.record_look(person, found, now=timezone.now())
        looking.note_receipt(person, found, "opened a receipt about you, with its personal values")
        return redirect("audit_receipt", receipt_id)
    tied = access.receipts(person).filter(ref=found.ref or found.id).exclude(pk=found.pk).order_by("seq")
    context = {
        "row": row_of(found),
        "is_intact": is_intact(found),
        "signed": Checkpoint.objects.filter(tenant=person.tenant_id, seq__gte=found.seq).order_by("seq").first(),
        "tied": list(map(row_of, tied[:PAGE_SIZE])),
        "decision_id": found.ref if found.ref and access.find(person, found.ref) else None,
        "has_values": found.disclosures.exists(),
        "shown_until": openings.look_ends(person, found, timezone.now()),
        "body": as_json(body) if (body := body_of(found)) else found.text,
    }
    if context["shown_until"] and context["is_intact"]:
        context |= _opened(found, request.GET.get("answer", ""))
    return render(request, "audit/receipt.html", context)


def _opened(found: Receipt, chosen: str) -> dict[str, Any]:
    body = opened(found)
    return {"is_open": True, "body": as_json(body)} | (seen_in(body, chosen) if found.kind == "decision" else {})
