"""Plays a tenant's agent and its reviewer over HTTP. It shares the cores with Sayso, so it uses bare sockets."""

import asyncio
import re
import time
from contextlib import aclosing
from dataclasses import dataclass
from uuid import UUID, uuid4

import orjson

LANES = 16
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Account:
    id: UUID
    slug: str
    agent_token: str
    owner_token: str


class Lane:
    """One connection, kept open."""

    def __init__(self, port):
        self._port, self._writer = port, None

    async def aclose(self):
        if self._writer:
            self._writer.close()

    async def call(self, token, method, path, body=None, key=None):
        if not self._writer:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        data = orjson.dumps(body) if body else b""
        head = f"{method} /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n"
        head += f"Idempotency-Key: {key}\r\n\r\n" if key else "\r\n"
        self._writer.write(head.encode() + data)
        reply = await self._reader.readuntil(b"\r\n\r\n")
        answer = await self._reader.readexactly(int(_LENGTH.search(reply)[1]))
        assert reply.startswith(b"HTTP/1.1 20"), answer
        return orjson.loads(answer)


class Driver:
    def __init__(self, port, job):
        self._port, self._job = port, job
        self.started_at = {}  # time.monotonic(), by the `ref` that the provider will see

    def run(self, accounts, count, approve):
        """Returns when all is sent. The proposals are shared evenly, and the tenants take turns."""
        share, batch = max(count // len(accounts), 1), self._job.batch
        requests = [(account, min(batch, share - sent)) for sent in range(0, share, batch) for account in accounts]
        proposed = []

        async def propose(lane, account, size):
            decisions = await self._propose(lane, account, size)
            proposed.extend((account, decision) for decision in decisions if approve)

        async def answer(lane, account, decision):
            await self._approve(lane, account, await self._read(lane, account, decision))

        asyncio.run(self._in_lanes(propose, requests, LANES if batch == 1 else 2))
        asyncio.run(self._in_lanes(answer, proposed, LANES))

    def approve_one(self, account, pause_s):
        """Its clock starts when the approval is sent."""

        async def walk(lane):
            [decision] = await self._propose(lane, account, 1)
            decision = await self._read(lane, account, decision)
            await asyncio.sleep(pause_s)
            self.started_at[decision["params"]["ref"]] = time.monotonic()
            await self._approve(lane, account, decision)
            await lane.call(account.agent_token, "GET", f"/decisions/{decision['id']}?wait=60")

        asyncio.run(self._in_lanes(walk, [()], 1))

    async def _in_lanes(self, step, items, lanes):
        left = iter(items)

        async def drain():
            async with aclosing(Lane(self._port)) as lane:
                for item in left:
                    await step(lane, *item)

        await asyncio.gather(*(drain() for _ in range(lanes)))

    def _proposal(self, account, ref):
        self.started_at[ref] = time.monotonic()
        order = account.slug if self._job.one_target else ref
        return {
            "action": "order.credit",
            "params": {"order": order, "ref": ref, "cents": 500, "note": "A note. " * (self._job.note_bytes // 8)},
            "intent": "Make up for the late delivery.",
            "self_confidence": 0.9,
            "what_would_make_me_wrong": "The order has changed.",
        }

    async def _propose(self, lane, account, size):
        refs = [uuid4().hex for _ in range(size)]
        if self._job.batch == 1:
            proposal = self._proposal(account, refs[0])
            return [await lane.call(account.agent_token, "POST", "/decisions", proposal, key=refs[0])]
        proposals = [self._proposal(account, ref) | {"key": ref} for ref in refs]
        return (await lane.call(account.agent_token, "POST", "/decisions/batch", {"proposals": proposals}))["results"]

    async def _read(self, lane, account, decision):
        """As the reviewer, once it is at its gate."""
        while True:
            since = "" if decision["state"] == "awaiting_human" else f"?wait=60&since={decision['version']}"
            decision = await lane.call(account.owner_token, "GET", f"/decisions/{decision['id']}{since}")
            assert not decision["closed"], decision["reasons"]
            if decision["state"] == "awaiting_human":
                return decision

    async def _approve(self, lane, account, decision):
        response = {"response": "approve", "digest": decision["digest"]}
        await lane.call(account.owner_token, "POST", f"/decisions/{decision['id']}/responses", response)
