"""The MCP server that agents see. A call waits on the event loop, and holds a thread only to read the database."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import orjson
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from decisions.gateway import calls, offers, outcomes
from decisions.gateway.door import Caller
from decisions.gateway.outcomes import Outcome
from decisions.logs import without_message
from decisions.news import listener

# A client lists once as it starts, so a connection that is still being imported is worth waiting for.
FIRST_IMPORT_S = 20
KEY = "sayso/key"

log = logging.getLogger(__name__)


class Gateway:
    def __init__(self, run: Callable[..., Awaitable[Any]]) -> None:
        self._run = run

    async def start(self) -> Any:
        """The ASGI application, which lasts as long as the event loop."""
        server: Server[Any] = Server(
            "sayso", on_list_tools=self._list, on_call_tool=self._call, get_tool_input_schema=lambda name: None
        )
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        started = asyncio.Event()

        async def keep_running() -> None:
            async with manager.run():
                started.set()
                await asyncio.Future()

        self._task = asyncio.create_task(keep_running())
        await started.wait()
        return manager.handle_request

    async def _list(self, context: ServerRequestContext[Any], params: Any) -> types.ListToolsResult:
        caller = _caller(context)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(FIRST_IMPORT_S):
                    while not (caller.gone.done() or await self._run(offers.are_all_tried, caller.agent, caller.only)):
                        await asyncio.sleep(0.2)
            await self._run(caller.agent.tenant.refresh_from_db)
            listed = await self._run(offers.listing, caller.agent, caller.only)
        except Exception as error:
            log.error("Tools could not be listed. %s", without_message(error))
            raise MCPError(types.INTERNAL_ERROR, "Sayso failed. The operator's log has the cause.") from None
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in listed])

    async def _call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        caller, key = _caller(context), (params.meta or {}).get(KEY)
        try:
            outcome = await self._run(calls.call, caller.agent, caller.only, params.name, params.arguments or {}, key)
            outcome = await self._waited_for(outcome, caller)
            # Before the reply leaves, or the agent's next call could be taken for a retry of this one.
            if outcome.is_final and not caller.gone.done():
                await self._run(calls.delivered, outcome)
        except Exception as error:
            log.error("A tool call failed. %s", without_message(error))
            outcome = outcomes.of_trouble()
        return _result(outcome.result)

    async def _waited_for(self, outcome: Outcome, caller: Caller) -> Outcome:
        def goes_on() -> bool:
            in_time = asyncio.get_running_loop().time() < caller.waits_until
            return outcome.is_worth_waiting_for and in_time and not (caller.gone.done() or listener.is_ending)

        while goes_on():
            watched = outcome.chain[-1]
            with listener.watching(watched) as moved:
                caller.gone.add_done_callback(lambda _: moved.set())
                outcome = await self._run(calls.look_again, outcome)
                while goes_on() and outcome.chain[-1] == watched:
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(caller.waits_until):
                            await moved.wait()
                    moved.clear()
                    outcome = await self._run(calls.look_again, outcome)
        return outcome


def _caller(context: ServerRequestContext[Any]) -> Caller:
    assert context.request
    return context.request.scope["caller"]


def _result(result: dict[str, Any]) -> types.CallToolResult:
    try:
        return types.CallToolResult.model_validate(result)
    except ValidationError:
        # The server's content is malformed. An error here would invite a retry of what has run.
        as_text = {"type": "text", "text": orjson.dumps(result["content"]).decode()}
        return types.CallToolResult.model_validate(result | {"content": [as_text]})
