"""A tenant's connectors, built once a process so that their sockets are reused."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache
from uuid import UUID

from connectors import registry
from connectors.interface import Connector, Reading, Request, Unreadable, Written
from connectors.models import Connection
from policy.rulebook import Rulebook

Line = tuple[UUID, str]  # a tenant and one of its connections


@dataclass
class Watched:
    """A connector that notes, for the breaker, which of its calls met an outage."""

    line: Line
    inner: Connector
    outages: list[bool] = field(default_factory=list)

    @classmethod
    def to(cls, book: Rulebook, name: str) -> "Watched":
        return cls((book.tenant_id, name), _connector(book.tenant_id, book.revision, name))

    @property
    def timeout(self) -> timedelta:
        return self.inner.timeout

    @property
    def verify_timeout(self) -> timedelta:
        return self.inner.verify_timeout

    @property
    def key_lasts(self) -> timedelta | None:
        return self.inner.key_lasts

    @property
    def address(self) -> str:
        return self.inner.address

    def read(self, path: str) -> Reading:
        return self._noted(self.inner.read(path))

    def look_up(self, path: str) -> Reading:
        return self._noted(self.inner.look_up(path))

    def write(self, request: Request, *, key: str) -> Written:
        written = self.inner.write(request, key=key)
        self.outages.append(written.outage)
        return written

    def _noted(self, reading: Reading) -> Reading:
        self.outages.append(isinstance(reading, Unreadable) and reading.outage)
        return reading


@lru_cache(maxsize=1_024)
def _connector(tenant_id: UUID, revision: int, name: str) -> Connector:
    # A dropped connection is included: what was sent through it must still be read back.
    return registry.build(Connection.objects.get(tenant=tenant_id, name=name))
