"""/insights, and each figure's table as a page or a file."""

from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from decisions import access
from inbox.insights import tables, tallying
from inbox.insights.figures import FIGURES
from inbox.insights.period import DaysForm, ending
from inbox.insights.totals import Totals
from inbox.viewer import page
from org.access import Permission
from org.models import Person

PATIENCE_S = 0.1
SHORTCUTS = {7: "7 days", 30: "30 days", 90: "90 days", 365: "A year"}


@require_safe
@page(Permission.SEE_ACTIVITY)
def insights(request: HttpRequest, person: Person, name: str | None = None) -> HttpResponse:
    if name is not None and name not in FIGURES:
        raise Http404
    form = DaysForm(person.tenant, request.GET)
    shortcuts = [(label, ending(form.today, count)) for count, label in SHORTCUTS.items()]
    context = {"form": form, "shortcuts": shortcuts, "name": name}
    if not form.is_valid():
        return render(request, "insights/insights.html", context, status=400)
    totals = _totals(person, form)
    context |= {
        "days": form.days,
        "cards": [_card(each, totals) for each in ([name] if name else FIGURES)] if totals.counts else [],
        "is_counting": tallying.is_far_behind(),
        "counts_everything": access.counts_everything(person),
    }
    return render(request, "insights/insights.html", context)


@require_safe
@page(Permission.SEE_ACTIVITY)
def download(request: HttpRequest, person: Person, name: str) -> HttpResponse:
    if name not in FIGURES:
        raise Http404
    form = DaysForm(person.tenant, request.GET)
    if not form.is_valid():
        raise BadRequest
    filename = f"{person.tenant.slug}-{name}-{form.days.first}-{form.days.last}.csv"
    return HttpResponse(
        tables.as_csv(FIGURES[name].table(_totals(person, form))),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(as_attachment=True, filename=filename)},
    )


def _totals(person: Person, form: DaysForm) -> Totals:
    tallying.catch_up(patience_s=PATIENCE_S)
    return Totals(person, form.days)


def _card(name: str, totals: Totals) -> dict[str, Any]:
    figure = FIGURES[name]
    table = figure.table(totals)
    has_data = any(cell.value for row in table.rows for cell in row.cells)
    drawing = figure.draw(table, figure.looks) if figure.draw and has_data else None
    return {"name": name, "figure": figure, "table": table, "drawing": drawing}
