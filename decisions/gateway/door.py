"""`/mcp`: lets an agent in, and only then loads the MCP server. It keeps no session, so any web process may answer."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar
from urllib.parse import parse_qs

import orjson
from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections
from django.utils import timezone

from decisions.api import rate
from decisions.api.base import LARGEST_BODY_BYTES, NotFound, Suspended, TooLarge, Unauthenticated
from decisions.api.serving import Message, Receive, Send, body_of
from decisions.api.shapes import LONGEST_WAIT_S
from decisions.gateway import offers
from decisions.refusals import NotAllowed, Overloaded, Refusal, Unavailable
from org import tokens
from org.models import Agent

# Some clients give up after five seconds.
USUAL_WAIT_S = 3.5

Value = TypeVar("Value")


class NotPosted(Refusal):
    status = 405


@dataclass(frozen=True)
class Caller:
    agent: Agent
    only: str | None  # the connection in the path
    waits_until: float
    gone: asyncio.Future[Message]


class Door:
    def __init__(self, threads: Executor) -> None:
        self._threads = threads
        self._server: asyncio.Future[Any] | None = None

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        arrived_at, only = asyncio.get_running_loop().time(), scope["path"].removeprefix("/mcp").strip("/") or None
        try:
            wait_s = _wait_s(scope)
            agent = await self.run(_admit, scope, only)
            if (body := await body_of(receive)) is None:
                return
            if len(body) > LARGEST_BODY_BYTES:
                raise TooLarge("A message may hold at most 1 MiB.")
        except Refusal as refusal:
            await _refuse(refusal, send)
            return
        # With the body read, all that can still come is word that the caller has gone.
        gone, unread = asyncio.ensure_future(receive()), [{"type": "http.request", "body": body}]

        async def replayed() -> Message:
            return unread.pop() if unread else await asyncio.shield(gone)

        try:
            self._server = self._server or asyncio.ensure_future(self._start())
            server = await asyncio.shield(self._server)
            await server({**scope, "caller": Caller(agent, only, arrived_at + wait_s, gone)}, replayed, send)
        finally:
            gone.cancel()

    async def run(self, job: Callable[..., Value], *arguments: Any) -> Value:
        """On Django's threads, each of which keeps its connection to the database."""

        def on_a_thread() -> Value:
            try:
                return job(*arguments)
            except (OperationalError, InterfaceError):
                close_old_connections()
                raise Unavailable("The database did not answer. Send the same call again.") from None

        return await asyncio.get_running_loop().run_in_executor(self._threads, on_a_thread)

    async def _start(self) -> Any:
        module = await self.run(import_module, "decisions.gateway.server")
        return await module.Gateway(self.run).start()


def _wait_s(scope: Message) -> float:
    asked = parse_qs(scope["query_string"].decode()).get("wait")
    if asked is None:
        return USUAL_WAIT_S
    if not (len(asked[0]) <= 2 and asked[0].isdecimal() and int(asked[0]) <= LONGEST_WAIT_S):
        raise Refusal(f"`wait` is a whole number of seconds, up to {LONGEST_WAIT_S}.")
    return int(asked[0])


def _admit(scope: Message, only: str | None) -> Agent:
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    if "origin" in headers and headers["origin"] not in settings.CSRF_TRUSTED_ORIGINS:
        raise NotAllowed("A page from another origin may not call this.")
    close_old_connections()
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    actor = tokens.authenticate(secret.strip(), now=timezone.now()) if scheme.lower() == "bearer" else None
    if actor is None:
        rate.admit_unproven((scope.get("client") or [""])[0], headers.get("x-forwarded-for", ""))
        if tokens.is_suspended(secret.strip(), now=timezone.now()):
            raise Suspended
        raise Unauthenticated("Send `Authorization: Bearer TOKEN`, with an agent's token that is not revoked.")
    if not isinstance(actor, Agent):
        raise NotAllowed("This takes an agent's token.")
    rate.admit(actor.id)
    if only is not None and ("\0" in only or not offers.connections(actor, only).exists()):
        raise NotFound("There is no MCP connection of that name.")
    if scope["method"] != "POST":
        raise NotPosted("This takes only POST.")
    return actor


async def _refuse(refusal: Refusal, send: Send) -> None:
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": f"Nothing was run. {refusal}"}}
    more = {401: [(b"www-authenticate", b"Bearer")], 405: [(b"allow", b"POST")]}.get(refusal.status, [])
    if isinstance(refusal, Overloaded):
        more = [(b"retry-after", b"%d" % refusal.retry_after_s)]
    headers = [(b"content-type", b"application/json"), *more]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": orjson.dumps(body)})
