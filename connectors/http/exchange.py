"""One request and its answer, over a line that is already connected.

llhttp reads the answer. `http.client` and urllib3 together took five times as long over a small one.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import HTTPException
from io import BytesIO

import httptools
from urllib3 import HTTPHeaderDict, HTTPResponse
from urllib3.exceptions import DecodeError, HTTPError, ReadTimeoutError

from connectors.http.pool import Line
from connectors.interface import Unreadable

MAX_REPLY_BYTES = 5 * 2**20
MAX_HEAD_BYTES = 2**18

# Their messages can quote the provider, which can quote a secret, so none is passed on.
FAILURES = (OSError, HTTPException, HTTPError, ValueError, httptools.HttpParserError, httptools.HttpParserUpgrade)
TIMEOUTS = (TimeoutError, ReadTimeoutError)

_TOO_LARGE = Unreadable(f"The reply is larger than {MAX_REPLY_BYTES >> 20} MiB.", outage=False)
_BREAKS_A_LINE = re.compile("[\r\n\0]").search


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]  # by name, in any case
    body: bytes | Unreadable


class Unanswered(Exception):
    """The request may have arrived, and no status came back. The message is for a person."""


class Stale(Unanswered):
    """A line that had been idle broke. The provider may have closed it before the request came."""


def exchange(line: Line, method: str, target: str, headers: dict[str, str], body: bytes | None) -> Answer:
    arriving = _Arriving(line, has_body=method != "HEAD")
    try:
        sent_whole = _send(line, _head(method, target, headers, body) + (body or b""))
        content = arriving.read()
    except TIMEOUTS:
        if not arriving.status:
            raise Unanswered("The provider did not answer in time.") from None
        content = Unreadable("The reply did not arrive whole in time.")
    except FAILURES:
        if not arriving.status:
            failure = Unanswered if line.idle_since is None else Stale
            raise failure("The connection broke before the provider answered.") from None
        content = Unreadable("The connection broke in the middle of the reply.")

    if isinstance(content, Unreadable) or not (sent_whole and arriving.may_go_on):
        line.close()
    return Answer(arriving.status, arriving.headers, content)


def _head(method: str, target: str, headers: dict[str, str], body: bytes | None) -> bytes:
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    if body is not None or method in ("POST", "PUT", "PATCH"):
        lines.append(f"Content-Length: {len(body or b'')}")
    if _BREAKS_A_LINE("".join(lines)):
        raise ValueError("a header holds a line break")
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def _send(line: Line, request: bytes) -> bool:
    try:
        line.sock.sendall(request)
    except (BrokenPipeError, ConnectionResetError):
        return False  # a provider may refuse a long body and hang up, and its answer is still there to read
    return True


class _Arriving:
    """The parser calls the `on_` methods."""

    def __init__(self, line: Line, *, has_body: bool) -> None:
        self.status, self.headers, self.may_go_on = 0, HTTPHeaderDict(), False
        self._line, self._has_body, self._content, self._is_whole = line, has_body, bytearray(), False

    def read(self) -> bytes | Unreadable:
        self._parser, size = httptools.HttpResponseParser(self), 0
        self._parser.set_dangerous_leniencies(lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True)
        try:
            while not self._is_whole:
                size += self._take(self._line.sock.recv(2**16))
                if len(self._content) > MAX_REPLY_BYTES:
                    return _TOO_LARGE
                if size > MAX_HEAD_BYTES and not self.status:
                    raise ValueError("the headers do not end")
        finally:
            del self._parser  # which refers back to this
        return self._decoded() if "content-encoding" in self.headers else bytes(self._content)

    def _take(self, data: bytes) -> int:
        if not data:
            if not self.status or "content-length" in self.headers or "transfer-encoding" in self.headers:
                raise ConnectionResetError
            self._is_whole = True
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserError:
            self.may_go_on = False
            if not self._is_whole:
                raise
        return len(data)

    def _decoded(self) -> bytes | Unreadable:
        coding = {"Content-Encoding": self.headers["content-encoding"]}
        try:
            content = HTTPResponse(BytesIO(self._content), coding, preload_content=False).read(MAX_REPLY_BYTES + 1)
        except DecodeError:
            return Unreadable("The reply could not be decompressed.", outage=False)
        return _TOO_LARGE if len(content) > MAX_REPLY_BYTES else content

    def on_message_begin(self) -> None:
        if self._is_whole:
            raise ValueError("more than was asked for, which the next caller would take for its own answer")

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:  # and so not a trailer
            self.headers.add(name.decode("latin-1"), value.decode("latin-1").rstrip())

    def on_headers_complete(self) -> None:
        if (status := self._parser.get_status_code()) == 100:
            self.headers.clear()
        else:
            self.status, self._is_whole = status, not self._has_body

    def on_body(self, part: bytes) -> None:
        self._content += part

    def on_message_complete(self) -> None:
        self._is_whole = bool(self.status)
        # After a 1xx the real answer is still to come.
        self.may_go_on = self.status >= 200 and self._parser.should_keep_alive()
