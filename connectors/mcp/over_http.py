"""Streamable HTTP, on the `http` connector's guarded sockets. Nothing is sent twice, and no redirect is followed."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from urllib.parse import urlsplit

import orjson
from urllib3 import BaseHTTPResponse

from connectors.deadline import Deadline
from connectors.dial import Forbidden, Unreachable
from connectors.http.channel import WRITE_MAX_IDLE_S
from connectors.http.exchange import FAILURES, MAX_REPLY_BYTES, TIMEOUTS, Answer
from connectors.http.pool import Pool
from connectors.http.settings import HEADER_VALUE
from connectors.http.statuses import judge
from connectors.interface import Outcome, Written
from connectors.mcp.settings import McpSettings
from connectors.mcp.wire import Envelope, Failed, Forgotten, Message, lost, unsent

# A stream should end after its answer. One that doesn't costs its socket, and no more time than this.
STREAM_ENDS_WITHIN_S = 0.05
# These come with a 4xx even when a tool raises them halfway: no such method, bad params, a missing capability.
_A_TOOL_MAY_RAISE = (-32601, -32602, -32021)

# This warning prints the malformed headers, which can quote a secret.
logging.getLogger("urllib3.connection").addFilter(
    lambda record: not str(record.msg).startswith("Failed to parse headers")
)


class HttpWire:
    def __init__(self, settings: McpSettings, pool: Pool) -> None:
        url = urlsplit(settings.address)
        self._pool, self._path = pool, url.path
        self._headers = {
            "Host": url.netloc,
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            **settings.secrets,
        }
        self._session: dict[str, str] = {}
        self.has_ended = False

    def ask(self, request: Message, headers: dict[str, str], deadline: Deadline) -> bytes:
        with self._post(request, headers, deadline) as response:
            session = response.headers.get("Mcp-Session-Id", "")
            if request["method"] == "initialize" and HEADER_VALUE.fullmatch(session):
                self._session = {"Mcp-Session-Id": session}
            is_stream = response.headers.get("Content-Type", "").startswith("text/event-stream")
            messages = _events(_chunks(response)) if is_stream else [b"".join(_chunks(response))]
            for data in messages:
                envelope = Envelope.of(data)
                if envelope.answers(request) and (response.status == 200 or envelope.error_code in _A_TOOL_MAY_RAISE):
                    return data
        raise self._unanswered(response)

    def tell(self, notification: Message, headers: dict[str, str], deadline: Deadline) -> None:
        with self._post(notification, headers, deadline):
            pass

    def end(self) -> None:
        self.has_ended = True

    def _unanswered(self, response: BaseHTTPResponse) -> Failed:
        if response.status < 300:
            return lost("The server ended its reply without an answer.")
        if self._session and response.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
            self.end()
            return Forgotten(f"The server has ended its session with Sayso ({response.status}).")
        return Failed(judge(Answer(response.status, response.headers, b""), None))

    @contextmanager
    def _post(self, message: Message, headers: dict[str, str], deadline: Deadline) -> Iterator[BaseHTTPResponse]:
        body, headers = orjson.dumps(message), self._headers | self._session | headers
        try:
            with self._pool.line(deadline, max_idle_s=WRITE_MAX_IDLE_S) as line:
                socket = line.sock
                line.request("POST", self._path, body, headers, preload_content=False)
                with line.getresponse() as response:
                    yield response
                    socket.deadline, is_reusable = Deadline(STREAM_ENDS_WITHIN_S), False
                    with suppress(Failed, *FAILURES):
                        list(_chunks(response))
                        is_reusable = response.status >= 200
                if not is_reusable:
                    line.close()
        except Forbidden as error:
            raise Failed(Written(Outcome.NOT_APPLIED, str(error))) from None
        except Unreachable as error:
            raise unsent(str(error)) from None
        except TIMEOUTS:
            raise lost("The server did not answer in time.") from None
        except FAILURES:
            raise lost("The connection broke before the server answered.") from None


def _chunks(response: BaseHTTPResponse) -> Iterator[bytes]:
    size = 0
    while chunk := response.read1(2**16):
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise lost(f"The reply is larger than {MAX_REPLY_BYTES >> 20} MiB.", outage=False)
        yield chunk


def _events(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event."""
    rest, data = b"", list[bytes]()
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line.removeprefix(b"data:"))
            elif not line.strip():
                yield b"\n".join(data)
                data = []
