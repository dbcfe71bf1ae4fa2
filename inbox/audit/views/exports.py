"""Making an export, and checking one."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from decisions.refusals import Refusal
from inbox.audit import exporting, uploads
from inbox.audit.access import AUDIT
from inbox.audit.forms import ExportForm, UploadForm
from inbox.viewer import page
from org.models import Person


@require_http_methods(["GET", "HEAD", "POST"])
@page(AUDIT)
def export(request: HttpRequest, person: Person) -> HttpResponseBase:
    form, begun = ExportForm(request, person, {name: request.GET.get(name) for name in ("first", "last")}), []
    if not form.submit(lambda given: begun.append(exporting.begin(person, form.period, given["through"]))):
        context = {"form": form, "progress": exporting.progress_of(person)}
        return render(request, "audit/export.html", context, status=form.status)
    [(span, chunks)] = begun
    name = f"{person.tenant.slug}-receipts-{span.start.seq + 1}-{span.end.seq}.zip"
    headers = {
        "Content-Disposition": content_disposition_header(as_attachment=True, filename=name),
        "Content-Encoding": "identity",  # or the middleware would compress it a second time
    }
    return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)


@require_safe
@page(AUDIT)
def progress(request: HttpRequest, person: Person) -> HttpResponse:
    latest = exporting.progress_of(person)
    is_awaited = request.GET.get("after") == str(latest.began if latest else "")
    return render(request, "audit/parts/export_progress.html", {"progress": latest, "is_awaited": is_awaited})


@require_http_methods(["GET", "HEAD", "POST"])
@page(AUDIT)
def verify(request: HttpRequest, person: Person) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    context: dict[str, Any] = {"form": form, "client": settings.SAYSO_URL + reverse("client_source")}
    if form.is_valid():
        try:
            context["verdict"] = uploads.verdict_on(person, form.cleaned_data["export"], form.cleaned_data["kept"])
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "audit/verify.html", context, status=400 if form.errors else 200)
