"""Two pages that let a visitor check what Sayso says: the provider's own ledger, and the verifier."""

import json
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from django.db.models import Q
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from config.demo import altering, cast, tour
from config.demo.rounds import Round
from config.demo.shop import tickets
from decisions.models import Decision
from decisions.refusals import Refusal
from inbox.audit import exporting, uploads
from inbox.audit.access import AUDIT
from inbox.display import money
from inbox.viewer import page
from org.models import Person


@require_safe
@page()
def ledger(request: HttpRequest, person: Person) -> HttpResponse:
    this_round = Round.current()
    if not this_round.ready(cast.SHOP).exists():
        return redirect("home")
    payments = [
        row | {"at": datetime.fromtimestamp(row["at"], UTC), "amount": money.formatted(row["cents"], "USD")}
        for row in json.loads(this_round.file("ledger.json").read_text(encoding="utf-8"))
    ]
    lost = Decision.objects.filter(
        tenant__slug=this_round.slug(cast.SHOP), action="refund.issue", subject=tickets.LOST_ANSWER.email
    )
    if not lost.filter(closed_at=None).exists():
        this_round.mark(tour.SAW_LEDGER)
    return render(request, "demo/ledger.html", {"payments": payments})


@require_http_methods(["GET", "HEAD", "POST"])
@page(AUDIT)
def export(request: HttpRequest, person: Person) -> HttpResponseBase:
    this_round = Round.current()
    if person.tenant.slug != this_round.slug(cast.SHOP):
        return redirect("audit_export")
    if request.method != "POST":
        return render(request, "demo/export.html")
    is_altered = request.POST.get("copy") == "altered"
    shown: dict[str, Any] = {}
    try:
        archive = b"".join(exporting.begin(person, Q())[1])
        if is_altered:
            archive, shown["seq"] = altering.altered(archive)
        if "download" in request.POST:
            name = "altered.zip" if is_altered else "export.zip"
            return FileResponse(BytesIO(archive), as_attachment=True, filename=name)
        verdict = uploads.verdict_on(person, BytesIO(archive), kept="")
    except Refusal as refusal:
        return render(request, "demo/export.html", {"refusal": refusal}, status=refusal.status)
    this_round.mark(tour.VERIFIED if verdict.is_intact else tour.SAW_IT_FAIL)
    return render(request, "demo/export.html", shown | {"verdict": verdict})
