"""Arriving, changing role and starting again. Anyone who can reach these pages may be any of the demo's people."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from config.demo import cast, tour
from config.demo.banner import banner
from config.demo.cast import Role
from config.demo.rounds import Round
from inbox.accounts import freshness
from inbox.viewer import CHOSEN_TENANT
from inbox.views.home import home
from org.models import Person

# Session keys: the round of the visitor's role, and the role and page that they wait for.
ROUND, BOUND = "demo_round", "demo_bound"


def _become(request: HttpRequest, role: Role, this_round: Round) -> None:
    """Keeps the session, as `auth.login` would not: a poll of the page being left would find itself signed out."""
    people = list(Person.objects.filter(login__email=role.email, active=True).select_related("login", "tenant"))
    if [person.tenant.slug for person in people] != [this_round.slug(role.organization)]:
        # A login reaches every tenant that it is in.
        raise PermissionDenied(f"{role.email} is no longer in the demo's organization alone.")
    request.user = login = people[0].login
    request.session[auth.SESSION_KEY] = str(login.pk)
    request.session[auth.HASH_SESSION_KEY] = login.get_session_auth_hash()
    request.session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
    request.session.update({CHOSEN_TENANT: str(people[0].tenant_id), ROUND: this_round.number})
    request.session.pop(BOUND, None)
    freshness.record(request, "demo")


@require_safe
def arrive(request: HttpRequest) -> HttpResponseBase:
    this_round = Round.current()
    if (
        request.user.is_authenticated
        and request.session.get(ROUND) == this_round.number
        and BOUND not in request.session
    ):
        return home(request)
    email, onward = request.session.get(BOUND, (cast.LEAD.email, ""))
    role = cast.ROLES[email]
    if not this_round.ready(role.organization).exists():
        response = render(request, "demo/making.html", {"organization": cast.NAMES[role.organization]})
        response["Refresh"] = "1"
        return response
    _become(request, role, this_round)
    return redirect(onward or tour.steps(this_round)[0].next_task.url)


@require_safe
def choose(request: HttpRequest) -> HttpResponse:
    return render(request, "demo/choose.html", {"next": request.GET.get("next", "")})


def no_password(request: HttpRequest) -> HttpResponse:
    messages.info(request, "Nobody in the demo has a password. The banner switches between its people.")
    return redirect("home")


@require_POST
def switch_role(request: HttpRequest) -> HttpResponse:
    if (role := cast.ROLES.get(request.POST.get("email", ""))) is None:
        raise Http404
    this_round, onward = Round.current(), request.POST.get("next") or _decision_in_view(request, role)
    if not (onward.startswith("/") and url_has_allowed_host_and_scheme(onward, allowed_hosts=None)):
        onward = "/"
    if not this_round.ready(role.organization).exists():
        request.session[BOUND] = role.email, onward
        return redirect("home")
    _become(request, role, this_round)
    return redirect(onward)


def _decision_in_view(request: HttpRequest, role: Role) -> str:
    """The shop's owner stays on the lead's, to approve it too. Any other page may be closed to the new role."""
    path = urlsplit(request.headers.get("Referer", "")).path
    is_second = role == cast.SHOP_OWNER and getattr(request.user, "email", "") == cast.LEAD.email
    return path if is_second and path.startswith(("/inbox/", "/decisions/")) else ""


@require_safe
def tour_so_far(request: HttpRequest) -> HttpResponse:
    """Answering a decision doesn't reload the page, so the banner asks."""
    shown = banner(request)
    if shown.get("ticks") in (None, request.GET.get("ticks")):
        return HttpResponse(status=204)
    here = urlsplit(request.headers.get("HX-Current-URL", "")).path
    return render(request, "demo/tour_update.html", {"demo": shown, "here": here})


@require_POST
def reset(request: HttpRequest) -> HttpResponse:
    Round.current().end()
    request.session.pop(BOUND, None)
    return redirect("home")
