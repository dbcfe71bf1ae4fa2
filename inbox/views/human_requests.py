"""Where anyone asks about a matter that only a person decides, and finds those brought to them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from inbox import human_requests
from inbox.viewer import page
from org.models import Person


@require_http_methods(["GET", "HEAD", "POST"])
@page()
def requests(request: HttpRequest, person: Person) -> HttpResponse:
    form, matters = human_requests.AskForm(request, person), human_requests.matters(person)
    if form.save():
        chosen = (matter.answered_by for matter in matters if matter.name == form.cleaned_data["matter"])
        messages.success(request, " ".join(["Your request is in.", *chosen]))
        return redirect("requests")
    shown, asked = human_requests.asked_by(person, request.GET.get("page"))
    brought = human_requests.brought_to(person)
    context = {"form": form, "matters": matters, "page": shown, "asked": asked, "brought": brought}
    return render(request, "requests/requests.html", context, status=form.status)
