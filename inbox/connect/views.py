from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_safe

from inbox.accounts.views.guards import just_confirmed
from inbox.admin import draft_actions
from inbox.admin.views.common import shows_and_takes_a_form
from inbox.connect import arrivals, errors, handouts, keys
from inbox.connect.forms import NewAgentForm, NewKeyForm, SuspendedForm
from inbox.viewer import page
from org import tokens
from org.access import Permission
from org.models import Agent, Person

MOST_REVOKED_SHOWN = 3
MOST_SUSPENDED_SHOWN = 500  # a form can post only so many fields


def _agents_of(person: Person) -> QuerySet[Agent]:
    return person.tenant.agents.filter(active=True)


@shows_and_takes_a_form
@page(Permission.ADMINISTER)
def agents(request: HttpRequest, person: Person) -> HttpResponse:
    form = NewAgentForm(request, person)
    if added := form.save():
        return redirect("connect_agent", added.id)
    live = Count("tokens", filter=Q(tokens__revoked_at=None))
    known = list(_agents_of(person).annotate(keys=live).order_by("name"))
    context = {
        "form": form,
        "agents": known,
        "drafts": draft_actions.count(person),
        "suspended": tokens.suspended(person.tenant, now=timezone.now()).count(),
        "errors": errors.recent(person, known, timezone.now()),
    }
    return render(request, "connect/agents.html", context, status=form.status)


@shows_and_takes_a_form
@page(Permission.ADMINISTER)
def agent(request: HttpRequest, person: Person, agent_id: UUID) -> HttpResponseBase:
    found, form = get_object_or_404(_agents_of(person), pk=agent_id), NewKeyForm(request, person)
    return _make_key(request, found, form) if form.is_bound else _show(request, found, form)


@just_confirmed
def _make_key(request: HttpRequest, found: Agent, form: NewKeyForm) -> HttpResponse:
    """A new key is in the answer to its POST and nowhere else: a redirect would have to keep it somewhere."""
    form.save(found)
    return _show(request, found, form)


def _show(request: HttpRequest, found: Agent, form: NewKeyForm) -> HttpResponse:
    made = list(found.tokens.order_by("-id"))
    context = {
        "agent": found,
        "form": form,
        "keys_made": len(made),
        "live_keys": [key for key in made if not key.revoked_at],
        "revoked_keys": [key for key in made if key.revoked_at][:MOST_REVOKED_SHOWN],
        "examples": handouts.examples(found, form.secret),
        "arrivals": arrivals.of(form.person, found, timezone.now()),
    }
    return render(request, "connect/agent.html", context, status=200 if form.secret else form.status)


@shows_and_takes_a_form
@page(Permission.ADMINISTER)
def revoke(request: HttpRequest, person: Person, agent_id: UUID, label: str) -> HttpResponse:
    found = get_object_or_404(_agents_of(person), pk=agent_id)
    key = get_object_or_404(found.tokens, label=label)
    if request.method != "POST":
        return render(request, "connect/revoke.html", {"agent": found, "key": key})
    keys.revoke(person, found, key.label, now=timezone.now())
    messages.success(request, f"Revoked {key.label}.")
    return redirect("connect_agent", found.id)


@shows_and_takes_a_form
@page(Permission.ADMINISTER)
@just_confirmed
def suspended(request: HttpRequest, person: Person) -> HttpResponse:
    form = SuspendedForm(request, person)
    if form.save():
        count = len(form.cleaned_data["chosen"])
        messages.success(request, f"{count} token{pluralize(count)} {form.cleaned_data['verdict']}.")
        return redirect("connect_suspended")
    context = {"form": form, "tokens": form.tokens[:MOST_SUSPENDED_SHOWN], "count": form.tokens.count()}
    return render(request, "connect/suspended.html", context, status=form.status)


@require_safe
@page(Permission.ADMINISTER)
def watch(request: HttpRequest, person: Person, agent_id: UUID) -> HttpResponse:
    found = get_object_or_404(_agents_of(person), pk=agent_id)
    latest = arrivals.of(person, found, timezone.now())
    if request.GET.get("stamp") == latest.stamp:
        return HttpResponse(status=204)
    return render(request, "connect/arrivals.html", {"agent": found, "arrivals": latest})


@require_safe
def client_source(request: HttpRequest) -> HttpResponse:
    """Open to all, since pip has no session. It is the same on every install of this version."""
    return HttpResponse(handouts.client_source(), content_type="application/gzip")
