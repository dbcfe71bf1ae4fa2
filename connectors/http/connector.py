"""The `http` connector."""

from datetime import timedelta
from typing import Any, Self

import orjson

from connectors import standard_webhooks
from connectors.deadline import Deadline
from connectors.events import Delivery, Heard, Reply
from connectors.guard import Guard
from connectors.http.channel import Channel
from connectors.http.exchange import Answer
from connectors.http.settings import HEADER_VALUE, TOKEN, HttpSettings
from connectors.http.statuses import judge, wait_asked
from connectors.interface import Found, Inconclusive, Missing, Outcome, Reading, Request, Unreadable, Written


class HttpConnector:
    def __init__(self, settings: HttpSettings, guard: Guard) -> None:
        self.timeout = settings.timeout
        self.verify_timeout = settings.verify_timeout
        self.key_lasts = settings.idempotency.lasts if settings.idempotency else None
        self.address = settings.base_url

        given = {name: value.get_secret_value() for name, value in settings.headers.items()}
        self._channel = Channel(settings.base_url, guard, given)
        self._for_body = {} if self._channel.has_header("Content-Type") else {"Content-Type": "application/json"}
        self._key_header = settings.idempotency.header if settings.idempotency else None
        self._signing_secret = settings.signing_secret

    @classmethod
    def to(cls, base_url: str, timeout: timedelta, guard: Guard, **headers: str) -> Self:
        """Every header is treated as a secret."""
        entry = {"kind": "http", "base_url": base_url, "timeout": timeout, "headers": headers}
        return cls(HttpSettings.model_validate(entry), guard)

    def probe(self) -> Found | Unreadable:
        """Only the address is known, and many an API answers there with no regard to its headers."""
        answer = self._channel.fetch("GET", "/", {}, None, self._deadline())
        if isinstance(answer, Unreadable):
            return answer
        said = f"A GET of its address answered {answer.status}."
        if answer.status == 401:
            return Unreadable(f"{said} Check the secret headers.", outage=False)
        if answer.status >= 500:
            return Unreadable(f"{said} The provider may be down.")
        if 300 <= answer.status < 400:
            return Inconclusive(f"{said} Sayso follows no redirect, so give the address that it leads to.")
        return Inconclusive(f"{said} So it can be reached, and only an action can show that its headers are accepted.")

    def hear(self, delivery: Delivery) -> Heard | Reply | None:
        return standard_webhooks.hear(delivery, self._signing_secret) if self._signing_secret else None

    def read(self, path: str) -> Reading:
        answer = self._channel.fetch("GET", path, {}, None, self._deadline())
        if isinstance(answer, Unreadable):
            return answer
        return self._channel.content(answer) if 200 <= answer.status < 300 else _not_found(answer)

    def look_up(self, path: str) -> Reading:
        answer = self._channel.fetch("GET", path, {}, None, self._deadline())
        if isinstance(answer, Unreadable):
            return answer
        return Found(self._reply(answer)) if answer.status == 200 else _not_found(answer)

    def write(self, request: Request, *, key: str) -> Written:
        if not TOKEN.fullmatch(request.method) or not HEADER_VALUE.fullmatch(key):
            return Written(Outcome.NOT_APPLIED, "The method or the effect key can't be written in HTTP.")
        try:
            body = None if request.body is None else orjson.dumps(request.body)
        except orjson.JSONEncodeError:
            return Written(Outcome.NOT_APPLIED, "The body can't be written as JSON.")
        headers = {} if body is None else self._for_body
        if self._key_header:
            headers = headers | {self._key_header: key}
        return self._send(request.method, request.path, headers, body)

    def post(self, path: str, body: bytes, headers: dict[str, str]) -> Written:
        """For a sender that encodes and signs its own bodies. It too sends once."""
        return self._send("POST", path, self._for_body | headers, body)

    def _send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Written:
        answer = self._channel.send(method, path, headers, body, self._deadline())
        return answer if isinstance(answer, Written) else judge(answer, self._reply(answer))

    def _deadline(self) -> Deadline:
        return Deadline(self.timeout.total_seconds())

    def _reply(self, answer: Answer) -> Any:
        """The body if it is of use, where the status has already settled the matter."""
        content = self._channel.content(answer)
        return content.value if isinstance(content, Found) else None


def _not_found(answer: Answer) -> Missing | Unreadable:
    if answer.status == 404:
        return Missing()
    wait = wait_asked(answer.headers) if answer.status == 429 else None
    return Unreadable(f"The provider answered {answer.status}.", outage=answer.status >= 500, retry_after=wait)
