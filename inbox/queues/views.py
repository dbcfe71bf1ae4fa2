"""The inbox's pages other than a packet."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from decisions import access, cases
from decisions.refusals import AlreadyAnswered, NotAllowed
from inbox import navigation
from inbox.finding import find
from inbox.forms import BulkForm
from inbox.queues import bulk, shelves
from inbox.queues.aftermath import AFTER, aftermath_of, id_in
from inbox.queues.place import Place
from inbox.queues.queue import PAGE_SIZE, Queue
from inbox.viewer import page
from org.access import Permission
from org.models import Person


@require_safe
@page(Permission.USE_INBOX)
def live(request: HttpRequest, person: Person) -> HttpResponse:
    """The queue beside a packet, and the answer to each poll of it. It only reads."""
    queue, last = Queue(person, Place.of(request.GET)), id_in(request.GET.get(AFTER, ""))
    # Another tab may have moved the session on, and this one must not fill up with a different tenant's work.
    if request.GET.get("stamp") == queue.stamp or request.GET.get("tenant") != str(person.tenant_id):
        return HttpResponse(status=204)
    navigation.count_with(request, "inbox", queue.count_mine)
    context = {"queue": queue, "last": last, "aftermath": aftermath_of(person, last)}
    return render(request, "inbox/live.html", context | {"current": id_in(request.GET.get("current", ""))})


@require_safe
@page(Permission.USE_INBOX)
def shelf(request: HttpRequest, person: Person, shelf: shelves.Shelf) -> HttpResponse:
    paged = Paginator(shelf.rows(person), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"shelf": shelf, "page": paged, "items": shelves.items_of(person, shelf, list(paged))}
    return render(request, "inbox/shelf.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@page(Permission.USE_INBOX)
def together(request: HttpRequest, person: Person) -> HttpResponse:
    queue = Queue(person, Place.of(request.GET))
    form = BulkForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        results = bulk.answer_each(person, form.cleaned_data["chosen"], form.answer())
        recorded = sum(each.is_recorded for each in results)
        return render(request, "inbox/bulk_results.html", {"queue": queue, "results": results, "recorded": recorded})
    navigation.count_with(request, "inbox", lambda _: queue.lists.count())
    context = {"queue": queue, "form": form, "offers": bulk.offers(queue)}
    return render(request, "inbox/bulk.html", context, status=400 if form.is_bound else 200)


@require_POST
@page()
def hand_back(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    person, _ = find(request, person, access.visible, decision_id)
    try:
        cases.hand_back(person, decision_id)
    except NotAllowed:
        raise PermissionDenied from None
    except AlreadyAnswered as refusal:
        messages.info(request, str(refusal))
    else:
        messages.success(request, "Handed back. The agent may work on the case again. What was cancelled stays so.")
    return redirect("inbox")
