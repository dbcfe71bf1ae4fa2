"""The provider that every contestant calls. It has a process of its own, and does as little as a provider can."""

import asyncio
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress

import orjson
import urllib3

from config.services.ports import free_port
from tests.support.processes import kill_tree

_JSON = [("content-type", "application/json")]
_credited, _effects, _written_at, _reads = Counter(), Counter(), {}, Counter()


async def application(scope, protocol):
    """Paths begin /TENANT/DELAY_MS. It drops no repeat, so a write that is sent twice counts twice."""
    match scope.path.split("/")[1:]:
        case [tenant, delay_ms, "orders", order, *credits]:
            if credits:
                credit = orjson.loads(await protocol.read())
                _credited[order] += credit["cents"]
                _effects[tenant, credit["ref"]] += 1
                _written_at[credit["ref"]] = time.monotonic()
            else:
                _reads[tenant] += 1
            answer = {"status": "delivered", "credited": _credited[order]}
            if delay_ms != "0":
                await asyncio.sleep(int(delay_ms) / 1_000)
        case ["ledger", prefix]:
            taken = [key for key in _effects if key[0].startswith(prefix)]
            answer = {
                "effects": {ref: [_effects.pop((tenant, ref)), _written_at.pop(ref)] for tenant, ref in taken},
                "reads": sum(_reads.pop(tenant) for tenant in list(_reads) if tenant.startswith(prefix)),
            }
        case _:
            answer = {}
    protocol.write_bytes(200, _JSON, orjson.dumps(answer))


class Shop:
    def __init__(self, url, pid):
        self.url, self.pid = url, pid

    def answers(self):
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", self.url, retries=False).status == 200

    def settle(self, tenants, started_at):
        """Checks what the tenants with this prefix did since last time, and gives each write's delay in seconds."""
        ledger = urllib3.request("GET", f"{self.url}/ledger/{tenants}", timeout=60).json()
        effects = ledger["effects"]
        assert effects.keys() == started_at.keys(), f"{len(effects)} effects for {len(started_at)} decisions"
        assert all(count == 1 for count, _ in effects.values()), "a decision had more than one effect"
        assert ledger["reads"] >= 2 * len(effects), "a read or a read-back was left out"
        return [written_at - started_at[ref] for ref, (_, written_at) in effects.items()]


@contextmanager
def opened():
    from tests.support.install import CHECKOUT, until

    port = free_port()
    command = [
        sys.executable,
        "-m",
        "granian",
        "--interface=rsgi",
        f"--port={port}",
        "--log-level=error",
        "--backpressure=10000",
    ]
    with subprocess.Popen([*command, f"{__name__}:application"], cwd=CHECKOUT) as process:
        try:
            shop = Shop(f"http://127.0.0.1:{port}", process.pid)
            until(shop.answers, seconds=60)
            yield shop
        finally:
            kill_tree(process.pid)
