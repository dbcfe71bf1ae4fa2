"""A reviewer says whether they would have done what a practice run proposed."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from decisions import access
from decisions.refusals import NotAllowed, TooLate
from decisions.stages import shadow
from inbox.finding import find
from inbox.viewer import page
from org.models import Person


@require_POST
@page()
def mark(request: HttpRequest, person: Person, decision_id: UUID) -> HttpResponse:
    person, decision = find(request, person, access.visible, decision_id)
    answer = request.POST.get("response")
    if answer not in ("agree", "disagree"):
        raise BadRequest
    try:
        shadow.mark(person, decision_id, agrees=answer == "agree")
    except NotAllowed:
        raise PermissionDenied from None
    except TooLate as refusal:
        if not decision.events.filter(kind=f"shadow.{answer}", person=person).exists():  # else, a double tap
            messages.warning(request, f"Your answer was not recorded. {refusal}")
    else:
        messages.success(request, f"Recorded: you {answer}.")
    return redirect("decision", decision_id)
