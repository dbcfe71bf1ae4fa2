"""The web process. Django runs on a fixed pool of threads, and waiting happens on the event loop.

Django's own ASGI handler would give each request a new thread, and so a new database connection.
"""

import asyncio
import signal
from functools import cache
from typing import Any
from urllib.parse import quote_from_bytes

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

import config.celery  # noqa: F401  (requests send their wake-ups through it)
from config import logs, stalls
from config.startup import collect_garbage_less, keep_what_is_loaded

THREADS = 16
_ASCII = bytes(range(128))

logs.take_over()
collect_garbage_less()
stalls.end_after(stalls.WEB_S)
django: Any = get_wsgi_application()
# Imports every view now, so that no request has to wait for it.
get_resolver().check()

from decisions.api.serving import Api, Message, Receive, Send  # noqa: E402  (it needs the models)
from decisions.gateway.door import Door  # noqa: E402
from decisions.news import listener  # noqa: E402

pages: Any = WSGIMiddleware(django, workers=THREADS)
api = Api(django, pages.executor)
gateway = Door(pages.executor)
keep_what_is_loaded()


@cache
def _end_waits_when_told_to_stop() -> None:
    """The server stops once every request has its answer. It hears the signal all the same, through the event loop."""
    loop = asyncio.get_running_loop()
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: loop.call_soon_threadsafe(listener.end_waits))


async def application(scope: Message, receive: Receive, send: Send) -> None:
    async def next_message() -> Message:
        """a2wsgi takes only a true coroutine, which granian's `receive` is not."""
        return await receive()

    _end_waits_when_told_to_stop()  # only now, since granian sets its own handlers after importing this
    # WSGI spells `X_A` and `X-A` alike, so the first could pass for a header that a proxy had set.
    scope["headers"] = [(name, value) for name, value in scope["headers"] if b"_" not in name]
    scope["query_string"] = quote_from_bytes(scope["query_string"], safe=_ASCII).encode()
    path = scope["path"]
    handler = api if path.startswith("/api/") else gateway if f"{path}/".startswith("/mcp/") else pages
    await handler(scope, next_message, send)
