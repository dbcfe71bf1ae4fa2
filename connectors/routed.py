"""The base of a connector that offers paths of its own. It turns what their methods do into readings and outcomes."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import Any, ClassVar, Generic, TypeVar

from connectors.deadline import Deadline
from connectors.interface import Found, Lane, Limit, Missing, Outcome, Reading, Request, Unreadable, Written
from connectors.routes import LOOK_UP, READ, NoRoute, resolve

# What picking apart a reply of another shape raises.
ODD_SHAPE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)

log = logging.getLogger(__name__)


class NotFound(Exception):
    """The provider says that there is no such record. In a write, the message is its reason."""


class Trouble(Exception):
    """A read gave nothing of use. A write that meets it before sending is NOT_APPLIED."""

    def __init__(self, reason: str, *, outage: bool = False, retry_after: timedelta | None = None) -> None:
        self.reading = Unreadable(reason, outage, retry_after)


class Turn:
    """One call of a connector: a single deadline, and at most one write."""

    def __init__(self, timeout: timedelta, key: str) -> None:
        self.deadline = Deadline(timeout.total_seconds())
        self.key = key  # the effect key, in a write
        self.requests = 0
        self.has_sent = False

    def begin_sending(self) -> None:
        assert self.key and not self.has_sent, "a write sends once, and a read never does"
        self.has_sent = True


Talk = TypeVar("Talk", bound=Turn)


class RoutedConnector(Generic[Talk]):
    name: ClassVar[str] = "The provider"
    quota: ClassVar[Limit | None] = None  # in requests
    lanes: ClassVar[tuple[Lane, ...]] = ()
    key_lasts: timedelta | None = None
    timeout: timedelta
    verify_timeout: timedelta
    address: str

    def begin(self, key: str = "") -> Talk:
        raise NotImplementedError

    def introduce(self, talk: Talk) -> str:
        """Makes a harmless call with the credentials, and says whose they are, as in "Connected to Acme."."""
        raise NotImplementedError

    def probe(self) -> Found | Unreadable:
        reading = self.reading(self.introduce)
        return Unreadable(f"{self.name} was not found at this address.") if isinstance(reading, Missing) else reading

    def read(self, path: str) -> Reading:
        return self.reading(lambda talk: self._handle(talk, READ, path))

    def look_up(self, path: str) -> Reading:
        return self.reading(lambda talk: self._handle(talk, LOOK_UP, path))

    def write(self, request: Request, *, key: str) -> Written:
        return self.writing(lambda talk: self._handle(talk, request.method, request.path, request.body), key=key)

    def reading(self, read: Callable[[Talk], Any]) -> Reading:
        talk = self.begin()
        reading: Reading
        try:
            reading = Found(self._checked(read, talk))
        except NotFound:
            reading = Missing()
        except Trouble as trouble:
            reading = trouble.reading
        return replace(reading, requests=talk.requests)

    def writing(self, write: Callable[[Talk], Written], *, key: str) -> Written:
        talk = self.begin(key)
        try:
            written = self._checked(write, talk)
        except NotFound as missing:
            written = _stopped(talk, Unreadable(str(missing) or f"{self.name} has no such record.", outage=False))
        except Trouble as trouble:
            written = _stopped(talk, trouble.reading)
        return replace(written, requests=talk.requests)

    def _handle(self, talk: Talk, verb: str, path: str, body: Any = None) -> Any:
        try:
            route, arguments = resolve(type(self), verb, path, body)
        except NoRoute as error:
            raise Trouble(str(error)) from None
        return route.handler(self, talk, **arguments)

    def _checked(self, call: Callable[[Talk], Any], talk: Talk) -> Any:
        try:
            return call(talk)
        except ODD_SHAPE as error:
            log.warning("%s raised %s.", type(self).__name__, type(error).__name__)  # its message may quote a record
            raise Trouble(f"{self.name}'s answer did not have the expected shape.") from None


def _stopped(talk: Turn, why: Unreadable) -> Written:
    if talk.has_sent:
        return Written(Outcome.UNKNOWN, why.reason, outage=why.outage)
    passes = why.outage or why.retry_after is not None
    return Written(Outcome.NOT_APPLIED, why.reason, retryable=passes, retry_after=why.retry_after, outage=why.outage)
