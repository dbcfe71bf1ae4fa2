"""What the pipeline may ask of a provider, and every answer that it can get."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple, Protocol, runtime_checkable


class Limit(NamedTuple):
    calls: int
    per: timedelta


class Lane(NamedTuple):
    """Reads that the provider limits apart from the rest. A read counts in each lane that it may take."""

    name: str
    limit: Limit
    paths: str  # a pattern for the start of the connector's own paths
    takes_rereads: bool = True  # those at the claim, and after the write


@dataclass(frozen=True)
class Counted:
    requests: int = field(default=1, kw_only=True, compare=False)  # that it took, for the quota


@dataclass(frozen=True)
class Found(Counted):
    value: Any


@dataclass(frozen=True)
class Inconclusive(Found):
    """From a probe that met no fault, and could not prove the connection either."""


@dataclass(frozen=True)
class Missing(Counted):
    """The provider says that there is no such record."""


@dataclass(frozen=True)
class Unreadable(Counted):
    reason: str
    outage: bool = True  # a 5xx, a timeout or a broken connection, as against an answer that is of no use
    retry_after: timedelta | None = None  # when the provider is throttling


Reading = Found | Missing | Unreadable


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # already percent-encoded
    body: Any = None


class Outcome(StrEnum):
    APPLIED = "APPLIED"
    PENDING = "PENDING"
    NOT_APPLIED = "NOT_APPLIED"  # only on the provider's proof, or when nothing left this machine
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True)
class Written(Counted):
    outcome: Outcome
    detail: str  # one sentence for a person, with no secret in it
    status: int | None = None
    reply: Any = None
    retryable: bool = False
    retry_after: timedelta | None = None
    outage: bool = False


class Connector(Protocol):
    """Safe to share between threads. It touches no database and raises nothing that a provider can cause."""

    @property
    def timeout(self) -> timedelta:
        """The deadline for one whole call."""

    @property
    def verify_timeout(self) -> timedelta:
        """How long an effect may take to show in a read."""

    @property
    def key_lasts(self) -> timedelta | None:
        """How long the provider drops a repeat of an effect key. None if it never does."""

    @property
    def address(self) -> str:
        """What paths are appended to. It holds no secret."""

    def read(self, path: str) -> Reading: ...

    def look_up(self, path: str) -> Reading:
        """Asks whether an effect exists. Only the provider's yes or no counts, whatever else it says."""

    def write(self, request: Request, *, key: str) -> Written:
        """Sends once. It never retries and never follows a redirect."""


@runtime_checkable
class Rehearses(Protocol):
    def rehearse(self, request: Request) -> Written:
        """What `write` would answer now. It changes nothing."""


@dataclass(frozen=True)
class Effect:
    id: str  # the provider's
    key: str | None  # the effect key, if it carries one
    at: datetime
    summary: str  # with nothing personal in it
    stands: bool = True  # False once it has failed, or been cancelled or removed
    by_others: bool = False  # made from another account, where that is everyday use, as with a comment


@runtime_checkable
class ListsEffects(Protocol):
    def effects(self, since: datetime, until: datetime) -> Reading:
        """Found holds every `Effect` of the kinds that Sayso makes there, whoever made it."""

    def lists(self, method: str, path: str) -> bool:
        """Whether such a write makes an effect that is listed. `path` is as an action gives it, with its `{…}`."""
