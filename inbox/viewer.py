"""Who is looking at a page, and in which of their tenants."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.template.response import SimpleTemplateResponse
from django.utils import timezone

from decisions.refusals import Erased
from inbox.accounts import detours, freshness, kept_notes
from inbox.erasure.page import erased_decision
from inbox.models import Preferences
from org.access import Permission, may
from org.compiled import Compiled, Given
from org.models import Person

View = Callable[..., HttpResponseBase]

CHOSEN_TENANT = "tenant"  # session key
_LOADED = "_sayso_memberships"  # request attribute
# The way out of a tenant that asks for a second factor. It shows nothing of it.
_WAY_OUT = "choose_tenant"
_memberships = Compiled(
    lambda: (
        Person.objects.filter(login_id=Given("login"), active=True)
        .select_related("tenant", "login__preferences")
        .order_by("tenant__name", "tenant__slug")
    )
)


@dataclass(frozen=True)
class Viewer:
    person: Person
    elsewhere: list[Person]  # the same login in its other tenants


class _SecondFactorNeeded(Exception):
    """A page moved into a tenant that is closed to this session."""


def signed_in(view: View) -> View:
    """For a page of the login's own, which shows nothing of any tenant."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            if not detours.is_reading(request):
                messages.warning(request, "Not recorded, because you were signed out. Sign in and try again.")
            return detours.interrupt(request, settings.LOGIN_URL)
        response = view(request, *args, **kwargs)
        kept_notes.mark_browser(request, response)
        return response

    return guarded


def page(permission: Permission | None = None) -> Callable[[View], View]:
    """Call `view(request, person, ...)`, in the person's time zone, if they are signed in and permitted."""

    def decorate(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            person = chosen_membership(request)
            if person is None:
                return render(request, "no_membership.html", status=403)
            if not _is_open(request, person) and getattr(request.resolver_match, "url_name", "") != _WAY_OUT:
                return detours.interrupt(request, "second_factor")
            if permission is not None and not may(person, permission):
                raise PermissionDenied
            try:
                with timezone.override(time_zone_of(person)):
                    response = view(request, person, *args, **kwargs)
                    # A lazy response would be rendered after the time zone is put back.
                    return response.render() if isinstance(response, SimpleTemplateResponse) else response
            except _SecondFactorNeeded:
                return detours.send_to(request, "second_factor", "/")
            except Erased as erased:
                with timezone.override(time_zone_of(person)):
                    return erased_decision(request, erased.decision_id)
            except Http404:
                _mention_closed_tenants(request)
                raise

        return guarded

    return decorate


def viewer_of(request: HttpRequest) -> Viewer | None:
    """None if the request has no membership, or the chosen one is closed to it."""
    person = chosen_membership(request)
    if person is None or not _is_open(request, person):
        return None
    return Viewer(person, elsewhere=[other for other in all_memberships(request) if other != person])


def chosen_membership(request: HttpRequest) -> Person | None:
    """The one chosen in the session, else the oldest, which no other tenant's admin can change by adding them."""
    people = all_memberships(request)
    chosen = [person for person in people if str(person.tenant_id) == request.session.get(CHOSEN_TENANT)]
    return min(chosen or people, key=lambda person: person.joined_at, default=None)


def memberships(request: HttpRequest) -> list[Person]:
    """Those in which this session may act: all, but for tenants that ask for a second factor it has not used."""
    return [person for person in all_memberships(request) if _is_open(request, person)]


def all_memberships(request: HttpRequest) -> list[Person]:
    """The login's active memberships with their tenants and its preferences, by tenant name. One query a request."""
    # A request that is refused early, as for an unknown host, has no `user` at all.
    if not hasattr(request, "user") or not request.user.is_authenticated:
        return []
    if not hasattr(request, _LOADED):
        setattr(request, _LOADED, _memberships(login=request.user.pk))
    return getattr(request, _LOADED)


def switch_tenant(request: HttpRequest, tenant_id: UUID | str) -> Person | None:
    """From inside a page, move to another of the login's tenants and return who they are there.

    None, with nothing changed, if they don't belong to it. `page` checked its permission against the
    person they were before, so the caller checks the one returned.
    """
    for person in all_memberships(request):
        if str(person.tenant_id) == str(tenant_id):
            request.session[CHOSEN_TENANT] = str(person.tenant_id)
            if not _is_open(request, person):
                raise _SecondFactorNeeded
            timezone.activate(time_zone_of(person))
            return person
    return None


def time_zone_of(person: Person) -> str:
    return Preferences.of(person.login).timezone or person.timezone or person.tenant.timezone


def _is_open(request: HttpRequest, person: Person) -> bool:
    return not person.tenant.require_mfa or freshness.used_second_factor(request)


def _mention_closed_tenants(request: HttpRequest) -> None:
    for person in all_memberships(request):
        if not _is_open(request, person):
            advice = "If this page is theirs, switch to it in the account menu first."
            messages.info(request, f"{person.tenant.name} asks for a second factor. {advice}")
