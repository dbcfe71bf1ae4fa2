"""Every decision that a person may see, as a page or as a file."""

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from inbox import activity_csv
from inbox.activity import PAGE_SIZE, Search
from inbox.summaries import summarize
from inbox.viewer import page
from org.access import Permission
from org.models import Person


@require_safe
@page(Permission.SEE_ACTIVITY)
def activity(request: HttpRequest, person: Person) -> HttpResponse:
    search = Search(person, request.GET)
    if not search.is_valid():
        return render(request, "activity/activity.html", {"search": search}, status=400)
    found = search.older(search.cleaned_data["before"], PAGE_SIZE + 1)
    context = {
        "search": search,
        "rows": summarize(person, found[:PAGE_SIZE]),
        "older_than": found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None,
    }
    return render(request, "activity/activity.html", context)


@require_safe
@page(Permission.SEE_ACTIVITY)
def download(request: HttpRequest, person: Person) -> StreamingHttpResponse:
    search = Search(person, request.GET)
    if not search.is_valid():
        raise BadRequest
    disposition = content_disposition_header(as_attachment=True, filename=f"{person.tenant.slug}-activity.csv")
    return StreamingHttpResponse(
        activity_csv.chunks(person, search),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
