"""The pages in the header. A person sees those they may use, and `/` leads to the first of them."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from inbox import attention, queue
from inbox.viewer import viewer_of
from org.access import Permission, may
from org.models import Person


@dataclass(frozen=True)
class Destination:
    label: str
    url_name: str
    permission: Permission
    count: Callable[[Person], int] | None = None  # runs on every page, so keep it to one query


DESTINATIONS: tuple[Destination, ...] = (
    Destination("Inbox", "inbox", Permission.USE_INBOX, queue.count),
    Destination("Attention", "attention", Permission.SEE_ATTENTION, attention.count),
    Destination("Activity", "activity", Permission.SEE_ACTIVITY),
    Destination("Admin", "admin:index", Permission.ADMINISTER),
)


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    count: int
    current: bool


def open_to(person: Person) -> list[Destination]:
    return [destination for destination in DESTINATIONS if may(person, destination.permission)]


def header_context(request: HttpRequest) -> dict[str, object]:
    """What the header shows. Lazy, so that a fragment without the header pays for none of it."""
    return {
        "viewer": SimpleLazyObject(lambda: viewer_of(request)),
        "navigation": SimpleLazyObject(lambda: _links(request)),
    }


def _links(request: HttpRequest) -> list[Link]:
    viewer = viewer_of(request)
    if viewer is None:
        return []
    links = []
    for destination in open_to(viewer.person):
        url = reverse(destination.url_name)
        count = destination.count(viewer.person) if destination.count else 0
        links.append(Link(destination.label, url, count, current=f"{request.path}/".startswith(f"{url}/")))
    return links
