"""Signs one event and posts it, once."""

from dataclasses import replace
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import orjson

from connectors.guard import Guard
from connectors.http.connector import HttpConnector
from connectors.interface import Found, Outcome, Unreadable, Written
from connectors.standard_webhooks import signature
from connectors.webhook.settings import WebhookSettings


class Webhook:
    def __init__(self, settings: WebhookSettings, guard: Guard) -> None:
        url = urlsplit(settings.url)
        self._http = HttpConnector.to(f"{url.scheme}://{url.netloc}", settings.timeout, guard)
        self._path, self._secrets = url.path, [each for each in (settings.secret, settings.old_secret) if each]

    def probe(self) -> Found | Unreadable:
        """Sends an event about nothing, with the fields that every event has."""
        now, key = datetime.now(UTC), str(uuid4())
        event = {"type": "connection.test", "timestamp": now.isoformat(), "data": {"tenant": "", "id": key, "url": ""}}
        written = self.send(event, key=key, now=now)
        if written.outcome in (Outcome.APPLIED, Outcome.PENDING):
            return Found(f"The receiver accepted a signed test event ({written.status}).")
        if written.status is None:
            return Unreadable(written.detail, written.outage)
        advice = "Check the address, and that the receiver has the same secret."
        return Unreadable(f"The receiver answered a signed test event with {written.status}. {advice}", written.outage)

    def send(self, event: dict[str, Any], *, key: str, now: datetime) -> Written:
        """Receivers drop a repeat of `key`, so every failure may be tried again, until one answers 410."""
        body, timestamp = orjson.dumps(event), str(int(now.timestamp()))
        signed = " ".join(signature(secret, key, timestamp, body) for secret in self._secrets)
        headers = {"webhook-id": key, "webhook-timestamp": timestamp, "webhook-signature": signed}
        written = self._http.post(self._path, body, headers)
        if written.outcome in (Outcome.APPLIED, Outcome.PENDING):
            return written
        return replace(written, retryable=written.status != HTTPStatus.GONE)
