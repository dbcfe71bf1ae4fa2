"""The list of runs, and the page of each."""

from contextlib import suppress
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from decisions import looking
from decisions.models import Run
from decisions.runs import access, replaying
from inbox.runs import starting, words
from inbox.runs.story import Story
from inbox.viewer import page
from org.models import Person

PAGE_SIZE = 25


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def runs(request: HttpRequest, person: Person) -> HttpResponse:
    form, offers = starting.StartForm(request, person), starting.offers(person)
    if started := form.save():
        return redirect("run", started.id)
    found = access.visible(person).select_related("agent", "asked_by").defer("findings", "thought", "problems")
    agent = next((offer.agent for offer in offers if offer.agent == request.GET.get("agent")), "")
    found = found.filter(agent__name=agent) if agent else found
    # A cadence finds nothing to do most of the time, which would bury the rest.
    found = found if "all" in request.GET else found.exclude(state=Run.State.NO_ACTION, asked_by=None)
    with suppress(ValueError):
        found = found.filter(id__lt=UUID(request.GET.get("before", "")))
    shown = list(found.order_by("-id")[: PAGE_SIZE + 1])
    context = {
        "form": form,
        "offers": offers,
        "agent": agent,
        "rows": [(each, words.cause(each), words.of_run(each)) for each in shown[:PAGE_SIZE]],
        "older_than": shown[PAGE_SIZE - 1].id if len(shown) > PAGE_SIZE else None,
    }
    return render(request, "runs/runs.html", context, status=form.status)


@require_safe
@page()
def run(request: HttpRequest, person: Person, run_id: UUID) -> HttpResponse:
    story = _story(person, run_id)
    signals = story.run.signals.order_by("id") if story.sees_signals else story.run.signals.none()
    shown = Paginator(signals, PAGE_SIZE).get_page(request.GET.get("page"))
    looking.note(person, filter(None, (each.signal["about"] for each in shown)), "opened an agent’s findings about you")
    may_replay = story.sees_records and replaying.is_replayable(story.run)
    context = {
        "story": story,
        "run": story.run,
        "page": shown,
        "signals": story.raised(list(shown)),
        "may_replay": may_replay,
        "differences": replaying.differences(story.run) if may_replay and "replay" in request.GET else None,
    }
    return render(request, "runs/run.html", context)


@require_safe
@page()
def reads(request: HttpRequest, person: Person, run_id: UUID, name: str) -> HttpResponse:
    story = _story(person, run_id)
    if not story.sees_records:
        raise PermissionDenied
    if name not in (source.name for source in story.sources):
        raise Http404
    shown = Paginator(story.run.reads.filter(name=name).order_by("place"), PAGE_SIZE).get_page(request.GET.get("page"))
    looking.note(person, filter(None, (each.about for each in shown)), "opened records that an agent read about you")
    context = {"story": story, "run": story.run, "name": name, "page": shown, "records": story.records(list(shown))}
    return render(request, "runs/reads.html", context)


def _story(person: Person, run_id: UUID) -> Story:
    return Story(person, get_object_or_404(access.visible(person).select_related("agent", "asked_by"), pk=run_id))
