"""The pages in the header. A person sees those they may use, and `/` leads to the first of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from decisions import advice
from decisions.for_viewer import counter
from inbox import attention, human_requests
from inbox.admin import draft_actions
from inbox.audit import health
from inbox.audit.access import AUDIT
from inbox.controls import switches
from inbox.controls.switches import Level, Position, Scope
from inbox.me import disputes
from inbox.queues import lists
from inbox.runs import starting
from inbox.viewer import viewer_of
from org.access import Permission, may
from org.models import Person
from policy import store


@dataclass(frozen=True)
class Destination:
    label: str
    url_name: str
    permission: Permission | None  # None: everyone
    count: Callable[[Person], int] | None = None  # runs on every page, so keep it cheap
    is_for: Callable[[Person], bool] = lambda person: True


def _is_an_expert(person: Person) -> bool:
    return any(gate.expert == person.email for gate in store.current(person.tenant).gates.values())


DESTINATIONS: tuple[Destination, ...] = (
    Destination("Inbox", "inbox", Permission.USE_INBOX, lists.count),
    Destination("Attention", "attention", Permission.SEE_ATTENTION, attention.count),
    Destination("Activity", "activity", Permission.SEE_ACTIVITY),
    Destination("Insights", "insights", Permission.SEE_ACTIVITY),
    Destination("Questions", "questions", None, counter(advice.waiting_for), _is_an_expert),
    Destination("Me", "me", None),
    Destination("Disputes", "disputes", None, disputes.count, disputes.has_any),
    Destination("Requests", "requests", None, human_requests.count),
    Destination("Audit", "audit", AUDIT, health.faults),
    Destination("Admin", "admin:index", Permission.ADMINISTER, draft_actions.count),
    Destination("Status", "status", Permission.SEE_STATUS),
    Destination("Standing", "standing", Permission.SEE_STATUS),
    Destination("Agents", "agents", Permission.SEE_STATUS),
    Destination("Runs", "runs", None, is_for=starting.has_any),
    Destination("Connect", "connect", Permission.ADMINISTER),
)
# A screen shows this many, and the rest under "More".
FIRST_LINKS = {"narrow": 2, "wide": 8}
MOST_SWITCHES_NAMED = 3
_OWN_COUNTS = "_sayso_counts"  # request attribute


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    count: int
    current: bool


@dataclass(frozen=True)
class More:
    links: list[Link]

    @property
    def count(self) -> int:
        return sum(link.count for link in self.links)

    @property
    def current(self) -> bool:
        return any(link.current for link in self.links)


@dataclass(frozen=True)
class Brake:
    """The Pause control, and the switches that every page must mention."""

    raised: list[Position]
    others: int
    may_pause: bool
    sees_status: bool


def open_to(person: Person) -> list[Destination]:
    permitted = (each for each in DESTINATIONS if each.permission is None or may(person, each.permission))
    return [each for each in permitted if each.is_for(person)]


def count_with(request: HttpRequest, url_name: str, count: Callable[[Person], int]) -> None:
    """For a page that works the number out anyway."""
    setattr(request, _OWN_COUNTS, {url_name: count})


def header_context(request: HttpRequest) -> dict[str, object]:
    """What the header shows. Lazy, so that a fragment without the header pays for none of it."""
    links = cache(lambda: _links(request))
    return {
        "viewer": SimpleLazyObject(lambda: viewer_of(request)),
        "navigation": SimpleLazyObject(links),
        "more": SimpleLazyObject(lambda: {screen: More(links()[first:]) for screen, first in FIRST_LINKS.items()}),
        "brake": SimpleLazyObject(lambda: _brake(request)),
    }


def _brake(request: HttpRequest) -> Brake | None:
    viewer = viewer_of(request)
    if viewer is None:
        return None
    person, raised = viewer.person, switches.raised(viewer.person.tenant)
    is_paused = any(each.scope == Scope.TENANT and each.level == Level.HALT for each in raised)
    return Brake(
        raised=raised[:MOST_SWITCHES_NAMED],
        others=len(raised[MOST_SWITCHES_NAMED:]),
        may_pause=may(person, Permission.TIGHTEN) and not is_paused,
        sees_status=may(person, Permission.SEE_STATUS),
    )


def _links(request: HttpRequest) -> list[Link]:
    viewer = viewer_of(request)
    if viewer is None:
        return []
    links = []
    for destination in open_to(viewer.person):
        url = reverse(destination.url_name)
        count_for = getattr(request, _OWN_COUNTS, {}).get(destination.url_name, destination.count)
        count = count_for(viewer.person) if count_for else 0
        links.append(Link(destination.label, url, count, current=f"{request.path}/".startswith(f"{url}/")))
    return links
