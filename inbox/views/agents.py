"""How far each agent may go alone."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from inbox.controls.tracks import TrackForm, tracks
from inbox.viewer import page
from org.access import Permission, may
from org.models import Person


@require_http_methods(["GET", "HEAD", "POST"])
@page(Permission.SEE_STATUS)
def agents(request: HttpRequest, person: Person) -> HttpResponse:
    form = TrackForm(request, person)
    if form.save():
        messages.success(request, form.done)
        return redirect("agents")
    context = {
        "form": form,
        "tracks": tracks(person),
        "may_loosen": may(person, Permission.LOOSEN),
        "may_write": may(person, Permission.SIGN_STANDING),
        "may_administer": may(person, Permission.ADMINISTER),
    }
    return render(request, "agents/agents.html", context, status=form.status)
