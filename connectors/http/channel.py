"""Requests to one address, with one set of secret headers."""

import re
from copy import copy
from typing import Self
from urllib.parse import urlsplit

from connectors.deadline import Deadline
from connectors.dial import Forbidden, Unreachable
from connectors.guard import Guard
from connectors.http.echoes import redactor_for_errors, redactor_for_records
from connectors.http.exchange import Answer, Stale, Unanswered, exchange
from connectors.http.pool import Pool
from connectors.interface import Found, Outcome, Unreadable, Written
from connectors.replies import parse_reply

# A provider may close an idle socket just as a request leaves. A read can be repeated and a write can't, so
# a write takes only a socket that is younger than the usual keep-alive limits (gunicorn's is 2 s).
READ_MAX_IDLE_S = 30.0
WRITE_MAX_IDLE_S = 1.0

_PATH = re.compile(r'/[!"$-~]*')  # printable ASCII without a space or a fragment
_BAD_PATH = "The path must start with / and be percent-encoded."

Headers = dict[str, str]


class Channel:
    def __init__(self, base_url: str, guard: Guard, headers: Headers) -> None:
        url = urlsplit(base_url)
        self._usual = {
            "Host": url.netloc,
            "Accept": "application/json",
            "Accept-Encoding": "identity",
            "User-Agent": "Sayso",
        }
        self._prefix = url.path
        self._pool = Pool(base_url, guard)
        self._keep(headers)

    def with_headers(self, headers: Headers) -> Self:
        """Another channel over the same sockets."""
        other = copy(self)
        other._keep(_merged(self._secret, headers))
        return other

    def _keep(self, headers: Headers) -> None:
        self._secret = headers
        self._redact_record, self._redact_error = redactor_for_records(headers), redactor_for_errors(headers)

    def has_header(self, name: str) -> bool:
        return name.lower() in map(str.lower, self._secret)

    def fetch(
        self, method: str, path: str, headers: Headers, body: bytes | None, deadline: Deadline
    ) -> Answer | Unreadable:
        """For a request that is harmless to repeat."""
        if not _PATH.fullmatch(path):
            return Unreadable(_BAD_PATH, outage=False)
        try:
            try:
                return self._exchange(method, path, headers, body, deadline, READ_MAX_IDLE_S)
            except Stale:
                return self._exchange(method, path, headers, body, deadline, 0)
        except Forbidden as error:
            return Unreadable(str(error), outage=False)
        except (Unreachable, Unanswered) as error:
            return Unreadable(str(error))

    def send(
        self, method: str, path: str, headers: Headers, body: bytes | None, deadline: Deadline
    ) -> Answer | Written:
        """Sends once. With no answer, it says what that proves."""
        if not _PATH.fullmatch(path):
            return Written(Outcome.NOT_APPLIED, _BAD_PATH)
        try:
            return self._exchange(method, path, headers, body, deadline, WRITE_MAX_IDLE_S)
        except Forbidden as error:
            return Written(Outcome.NOT_APPLIED, str(error))
        except Unreachable as error:
            return Written(Outcome.NOT_APPLIED, str(error), retryable=True, outage=True)
        except Unanswered as error:
            return Written(Outcome.UNKNOWN, str(error), outage=True)

    def content(self, answer: Answer) -> Found | Unreadable:
        if isinstance(answer.body, Unreadable):
            return answer.body
        return parse_reply(answer.body, self._redact_record if answer.status < 300 else self._redact_error)

    def _exchange(
        self, method: str, path: str, headers: Headers, body: bytes | None, deadline: Deadline, max_idle_s: float
    ) -> Answer:
        with self._pool.line(deadline, max_idle_s=max_idle_s) as line:
            return exchange(line, method, self._prefix + path, _merged(self._usual, self._secret, headers), body)


def _merged(*layers: Headers) -> Headers:
    """A later one wins, whatever its case."""
    return dict({name.lower(): (name, value) for layer in layers for name, value in layer.items()}.values())
