"""Replays the draft against history, and activates it."""

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from decisions import rechecking
from inbox.admin import drafts, releasing, replay_csv, replay_report, replays
from inbox.admin.conflicts import Refused
from inbox.admin.forms.confirming import PeriodForm, ReasonForm
from inbox.admin.views.common import page_of, warn
from inbox.admin.views.draft import standing_of
from inbox.admin.views.records import to_receipt
from inbox.models import Replay
from org.models import Person
from policy import store
from policy.mistakes import BadFile

# Short steps move the bar. Without JavaScript each step takes a tap, so it is longer.
STEP_S, STEP_BY_HAND_S = 0.4, 8.0
ROWS_SHOWN = 10


@require_safe
def show(request: HttpRequest, person: Person) -> HttpResponse:
    return _page(request, person, ReasonForm())


def _page(request: HttpRequest, person: Person, form: ReasonForm) -> HttpResponse:
    tenant = person.tenant
    draft = drafts.find(tenant)
    if draft is None:
        return redirect("admin:index")
    context = standing_of(draft, tenant)
    replay = context["replay"]
    context |= {"form": form, "period": PeriodForm(initial={"days": replay.days if replay else replays.USUAL_DAYS})}
    if replay and replay.finished:
        only = request.GET.get("only", "")
        page = page_of(request, replay_report.differences(person, replay, only), ROWS_SHOWN)
        context |= {
            "tallies": replay_report.tallies(replay),
            "only": only if only in replay_report.FILTERS else "",
            "page": page,
            "rows": list(replay_report.rows(page, store.current(tenant).actions)),
            "waiting": rechecking.waiting(tenant).count(),
        }
    return TemplateResponse(request, "admin/replay.html", context)


@require_POST
def start(request: HttpRequest, person: Person) -> HttpResponse:
    form = PeriodForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    replays.start(person.tenant, form.cleaned_data["days"], timezone.now())
    replays.advance(person.tenant, STEP_S)
    return redirect("admin:replay")


@require_POST
def go_on(request: HttpRequest, person: Person) -> HttpResponse:
    if not HtmxDetails(request):
        replays.advance(person.tenant, STEP_BY_HAND_S)
        return redirect("admin:replay")
    replays.advance(person.tenant, STEP_S)
    replay = _replay_of(person)
    if replay is None or replay.finished:
        return HttpResponseClientRedirect(reverse("admin:replay"))
    return TemplateResponse(request, "admin/parts/progress.html", {"replay": replay})


@require_safe
def download(request: HttpRequest, person: Person) -> HttpResponseBase:
    replay = _replay_of(person)
    if replay is None or not replay.finished:
        raise Http404
    found = replay_report.differences(person, replay, request.GET.get("only", ""))
    chunks = replay_csv.chunks(found, store.current(person.tenant).actions)
    headers = {"Content-Disposition": content_disposition_header(True, f"{person.tenant.slug}-replay.csv")}
    return StreamingHttpResponse(chunks, content_type="text/csv; charset=utf-8", headers=headers)


def _replay_of(person: Person) -> Replay | None:
    draft = drafts.find(person.tenant)
    return replays.current(draft, person.tenant) if draft else None


@require_POST
def activate(request: HttpRequest, person: Person) -> HttpResponse:
    form = ReasonForm(request.POST)
    if form.is_valid():
        try:
            return to_receipt(request, person, releasing.activate(person, **form.cleaned_data, now=timezone.now()))
        except Refused as refusal:
            warn(request, str(refusal))
        except BadFile as error:
            warn(request, *(f"Not activated: {line}" for line in error.lines))
    return _page(request, person, form)
