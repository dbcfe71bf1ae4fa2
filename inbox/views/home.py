"""Where a person lands, after signing in or changing tenant."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from decisions import advice
from inbox import navigation
from inbox.viewer import page, switch_tenant
from org.models import Person


@require_safe
@page()
def home(request: HttpRequest, person: Person) -> HttpResponse:
    if destinations := [each for each in navigation.open_to(person) if each.permission]:
        return redirect(destinations[0].url_name)
    if advice.waiting_for(person).exists():  # an expert needs no role
        return redirect("questions")
    return redirect("me")


@require_POST
@page()
def choose_tenant(request: HttpRequest, person: Person) -> HttpResponse:
    there = switch_tenant(request, request.POST.get("tenant", ""))
    if there is None:
        raise Http404
    messages.info(request, f"You are now in {there.tenant.name}.")
    return redirect("home")
