"""The API on the event loop: a request holds a thread only while its view runs, and never while it arrives or waits."""

import asyncio
import re
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from a2wsgi.wsgi import build_environ

from decisions.api.base import LARGEST_BODY_BYTES
from decisions.news import listener

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

# A view's word to this module: for how many seconds the caller would wait for a better answer.
WOULD_WAIT = "Sayso-Would-Wait"
_DECISION = re.compile(r"/api/v1/decisions/([0-9a-f-]{36})")


@dataclass
class Answer:
    status: int
    headers: dict[str, str]
    body: bytes
    patience_s: float


class Api:
    def __init__(self, django: Any, threads: Executor) -> None:
        self._django, self._threads = django, threads

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if (body := await body_of(receive)) is None:
            return
        if b"wait=" in scope["query_string"] and (found := _DECISION.fullmatch(scope["path"])):
            answer = await self._poll(scope, receive, found[1])
        else:
            answer = await self._ask(scope, body)
        headers = [(name.lower().encode(), value.encode("latin-1")) for name, value in answer.headers.items()]
        await send({"type": "http.response.start", "status": answer.status, "headers": headers})
        await send({"type": "http.response.body", "body": answer.body})

    async def _poll(self, scope: Message, receive: Receive, decision_id: str) -> Answer:
        with listener.watching(decision_id) as moved:
            answer = await self._ask(scope, b"")
            ends_at = asyncio.get_running_loop().time() + answer.patience_s
            # With the body read, all that can still come is word that the caller has gone.
            gone = asyncio.ensure_future(receive())
            gone.add_done_callback(lambda _: moved.set())
            try:
                while answer.patience_s and not listener.is_ending:
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(ends_at):
                            await moved.wait()
                    if gone.done() or listener.is_ending or not moved.is_set():
                        break
                    moved.clear()
                    answer = await self._ask(scope, b"")
            finally:
                gone.cancel()
        return answer

    async def _ask(self, scope: Any, body: bytes) -> Answer:
        stream: Any = BytesIO(body)
        environ = {**build_environ(scope, stream), "CONTENT_LENGTH": str(len(body))}
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._run, environ)

    def _run(self, environ: dict[str, Any]) -> Answer:
        response = self._django(environ, lambda status, headers: None)
        try:
            headers = dict(response.items())
            patience_s = float(headers.pop(WOULD_WAIT, 0))
            return Answer(response.status_code, headers, response.content, patience_s)
        finally:
            response.close()


async def body_of(receive: Receive) -> bytes | None:
    """Up to just past the limit, which the view then refuses. None if the caller went away."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if not message.get("more_body") or len(body) > LARGEST_BODY_BYTES:
            return bytes(body)
    return None
