"""Who is looking at a page, and in which of their tenants."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import urlsplit, urlunsplit
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.template.response import SimpleTemplateResponse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from org.access import Permission, may
from org.models import Person

View = Callable[..., HttpResponseBase]

CHOSEN_TENANT = "tenant"  # session key
_LOADED = "_sayso_memberships"  # request attribute


@dataclass(frozen=True)
class Viewer:
    person: Person
    elsewhere: list[Person]  # the same login in its other tenants


def page(permission: Permission | None = None) -> Callable[[View], View]:
    """Call `view(request, person, ...)`, in the person's time zone, if they are signed in and permitted."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return _send_to_sign_in(request)
            viewer = viewer_of(request)
            if viewer is None:
                return render(request, "no_membership.html", status=403)
            if permission is not None and not may(viewer.person, permission):
                raise PermissionDenied
            with timezone.override(_time_zone(viewer.person)):
                response = view(request, viewer.person, *args, **kwargs)
                # A lazy response would be rendered after the time zone is put back.
                return response.render() if isinstance(response, SimpleTemplateResponse) else response

        return guarded

    return decorate


def viewer_of(request: HttpRequest) -> Viewer | None:
    """The membership chosen in the session, else the first. None if the request has none."""
    people = memberships(request)
    if not people:
        return None
    chosen = request.session.get(CHOSEN_TENANT)
    person = next((person for person in people if str(person.tenant_id) == chosen), people[0])
    return Viewer(person, elsewhere=[other for other in people if other != person])


def memberships(request: HttpRequest) -> list[Person]:
    """The login's active memberships with their tenants, by tenant name. One query a request."""
    # A request that is refused early, as for an unknown host, has no `user` at all.
    if not hasattr(request, "user") or not request.user.is_authenticated:
        return []
    if not hasattr(request, _LOADED):
        people = Person.objects.filter(login_id=request.user.pk, active=True).select_related("tenant")
        setattr(request, _LOADED, list(people.order_by("tenant__name", "tenant__slug")))
    return getattr(request, _LOADED)


def switch_tenant(request: HttpRequest, tenant_id: UUID | str) -> Person | None:
    """From inside a page, move to another of the login's tenants and return who they are there.

    None, with nothing changed, if they don't belong to it. `page` checked its permission against the
    person they were before, so the caller checks the one returned.
    """
    for person in memberships(request):
        if str(person.tenant_id) == str(tenant_id):
            request.session[CHOSEN_TENANT] = str(person.tenant_id)
            timezone.activate(_time_zone(person))
            return person
    return None


def _time_zone(person: Person) -> str:
    return person.timezone or person.tenant.timezone


def _send_to_sign_in(request: HttpRequest) -> HttpResponseBase:
    htmx = HtmxDetails(request)
    only_reading = request.method in ("GET", "HEAD")
    if not only_reading:
        messages.warning(request, "Not recorded, because you were signed out. Sign in and try again.")
    # The address of a fragment or a form's target is no page to come back to.
    if htmx:
        login = redirect_to_login(_local_path(request, htmx.current_url))
        # htmx would follow a 302 and swap the sign-in page into the fragment's place.
        return HttpResponseClientRedirect(login.url)
    if only_reading:
        return redirect_to_login(request.get_full_path())
    return redirect_to_login(_local_path(request, request.headers.get("Referer")))


def _local_path(request: HttpRequest, url: str | None) -> str:
    if not url or not url_has_allowed_host_and_scheme(url, allowed_hosts={request.get_host()}):
        return "/"
    return urlunsplit(urlsplit(url)._replace(scheme="", netloc=""))
