"""What the two organizations have in common: a tenant on a pack, and fakes that send it events."""

from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from django.utils import timezone

from config.demo.rounds import Round
from connectors.events import Delivery
from connectors.fakes.web import WebFake
from decisions.models import Decision, Response
from decisions.runs import hearing
from inbox.runs import events
from org.models import Person
from policy import yaml_text
from policy.packs import loading
from policy.packs.binding import Binding, bind
from policy.packs.entries import entries_of, with_entries
from policy.tenant_file import applying, reading


class Scene(NamedTuple):
    """Something that happened in the made-up past, by the tenant's clock."""

    days_ago: int
    hour: float
    play: Callable[[], object]


class Verdict(NamedTuple):
    email: str
    kind: Response.Kind = Response.Kind.APPROVE
    reason: str = ""


class Organization:
    key: ClassVar[str]
    pack: ClassVar[str]
    tenant_file: ClassVar[Path]
    providers: ClassVar[Mapping[str, Callable[[int], WebFake]]]  # by the pack's name for the connection

    def __init__(self, this_round: Round, ports: Mapping[str, int]) -> None:
        self.round, self.slug = this_round, this_round.slug(self.key)
        self.fakes: dict[str, Any] = {name: make(ports.get(name, 0)) for name, make in self.providers.items()}

    def history(self) -> list[Scene]:
        raise NotImplementedError

    def verdict_on(self, decision: Decision) -> Verdict:
        """How its people answered, in the past."""
        raise NotImplementedError

    def reactions(self) -> Iterator[tuple[timedelta, Callable[[], object]]]:
        """What people did in the past, and how soon, about what Sayso has sent since this was last asked."""
        yield from ()

    def open(self) -> None:
        """Brings about what waits when the visitor arrives."""
        raise NotImplementedError

    def go_on(self) -> bool:
        """Is called again and again while the visitor is there. Says whether it changed a fake's records."""
        return False

    def publish(self) -> None:
        """Writes out what the demo's pages show of the fakes."""

    def found(self) -> None:
        """Applies its tenant file. An entry there with the name of one of the pack's changes only the keys it has."""
        own = yaml_text.loads(self.tenant_file.read_text(encoding="utf-8"))
        own["tenant"]["slug"] = self.slug
        own["connections"] = own.get("connections", {}) | {name: fake.entry for name, fake in self.fakes.items()}
        entries = bind(
            loading.load(self.pack), Binding(connections={name: name for name in own["connections"]})
        ).entries
        changed = {key: entries.get(key, {}) | entry for key, entry in entries_of(own)}
        applying.apply(reading.parse(with_entries(own, entries | changed)), operator="the demo", now=timezone.now())

    def person(self, email: str) -> Person:
        return Person.objects.select_related("tenant").get(tenant__slug=self.slug, email=email)

    def address(self, connection: str) -> str:
        return events.address(self.slug, connection)

    def deliver(self, connection: str, body: bytes, headers: Mapping[str, str]) -> None:
        """A provider's signed event."""
        lowered = {name.lower(): value for name, value in headers.items()}
        hearing.take(self.slug, connection, Delivery(self.address(connection), lowered, body, timezone.now()))
