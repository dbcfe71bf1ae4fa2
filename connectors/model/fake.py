"""A model's server that says what it is told to, in each of the three APIs."""

import json
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from connectors.fakes.routes import route
from connectors.fakes.web import WebFake
from connectors.fakes.wire import Call, Reply

KEY = "sk-fake-0123456789"
NOTHING_TO_DO = {"summary": "All is well.", "proposals": []}


@dataclass(frozen=True)
class Turn:
    text: str | None = None
    calls: list[tuple[str, Any]] = field(default_factory=list)  # each tool, with its arguments
    is_cut_off: bool = False


class FakeModel(WebFake):
    unauthorized = Reply(401, {"error": {"message": "Incorrect API key provided."}})
    refused = Reply(400, {"error": {"message": "This model does not support tools."}})

    def __init__(self, port: int = 0) -> None:
        super().__init__(port)
        self.tokens: tuple[int, int] | None = (1_000, 200)  # in and out, for each request. None: it gives no count
        self._script = deque[Turn]()

    @property
    def entry(self) -> dict[str, Any]:
        prices = {"input": 2_000, "output": 10_000}
        return {"kind": "model", "base_url": f"{self.url}/v1", "model": "small-1", "api_key": KEY, "prices": prices}

    def accepts(self, call: Call) -> bool:
        return call.headers["Authorization"] == f"Bearer {KEY}" or call.headers["X-Api-Key"] == KEY

    def will_say(self, *turns: Turn | str | dict[str, Any]) -> None:
        """A mapping is said as JSON."""
        for turn in turns:
            said = json.dumps(turn) if isinstance(turn, dict) else turn
            self._script.append(Turn(said) if isinstance(said, str) else said)

    @route("POST", "/v1/chat/completions")
    def complete(self, call: Call) -> dict[str, Any]:
        turn, calls = self._next()
        message: dict[str, Any] = {"role": "assistant", "content": turn.text, "refusal": None}
        if calls:
            message["tool_calls"] = [
                {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
                for call_id, name, arguments in calls
            ]
        reason = "length" if turn.is_cut_off else "tool_calls" if calls else "stop"
        choice = {"index": 0, "message": message, "finish_reason": reason, "logprobs": None}
        reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": call.json["model"]}
        return reply | {"choices": [choice]} | self._usage("prompt_tokens", "completion_tokens", "total_tokens")

    @route("POST", "/v1/responses")
    def respond(self, call: Call) -> dict[str, Any]:
        turn, calls = self._next()
        content: list[Any] = [{"type": "output_text", "text": turn.text, "annotations": []}]
        output: list[Any] = [
            {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}
            for call_id, name, arguments in calls
        ] or [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}]
        reply = {"id": "resp_1", "object": "response", "created_at": 1, "model": call.json["model"], "output": output}
        return reply | {"status": "completed"} | self._usage("input_tokens", "output_tokens", "total_tokens")

    @route("POST", "/v1/messages")
    def message(self, call: Call) -> dict[str, Any]:
        turn, calls = self._next()
        content = [
            {"type": "tool_use", "id": call_id, "name": name, "input": arguments} for call_id, name, arguments in calls
        ] or [{"type": "text", "text": turn.text}]
        reason = "max_tokens" if turn.is_cut_off else "tool_use" if calls else "end_turn"
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "model": call.json["model"]}
        return reply | {"content": content, "stop_reason": reason} | self._usage("input_tokens", "output_tokens")

    def _next(self) -> tuple[Turn, list[tuple[str, str, Any]]]:
        turn = self._script.popleft() if self._script else Turn(json.dumps(NOTHING_TO_DO))
        return turn, [(f"call_{len(self.calls)}_{n}", *call) for n, call in enumerate(turn.calls)]

    def _usage(self, *names: str) -> dict[str, Any]:
        return {"usage": dict(zip(names, (*self.tokens, sum(self.tokens)), strict=False))} if self.tokens else {}
