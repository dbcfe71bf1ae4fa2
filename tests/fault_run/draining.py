"""SIGTERM, with work in hand. Each function yields what went wrong."""

import json
import signal
import time
from http.client import HTTPConnection, HTTPException

from tests.fault_run.tenant import PATIENT
from tests.fault_run.traffic import proposal
from tests.fault_run.workload import Mishap, credit
from tests.support.install import until

TO_NOTICE_S = 1.5
PATIENCE_S = 60


def drain(cluster, api, traffic, provider):
    """Leaves one web process running, and no worker."""
    held = credit("held", PATIENT, mishap=Mishap.HELD)
    traffic.send([held])
    until(provider.holding.is_set, PATIENCE_S)
    cluster.let_die()
    yield from _drain_web(cluster.roles["web-1"], api, traffic, held)
    yield from _drain_workers(cluster.of_role("worker") + cluster.of_role("scheduler"), traffic, provider, held)


def _drain_web(web, api, traffic, held):
    """One request has half arrived, and another is waiting for a decision to move."""
    waited_for, port = traffic.decision(held)["id"], api.ports.pop(0)
    headers = {"Authorization": f"Bearer {traffic.agent_token}"}
    waiting, arriving = (HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S) for _ in range(2))
    waiting.request("GET", f"/api/v1/decisions/{waited_for}?wait=60", headers=headers)
    traffic.expect(last := credit("last", "keyless"))
    body = json.dumps(proposal(last)).encode()
    headers |= {"Idempotency-Key": last.ref, "Content-Length": str(len(body))}
    arriving.request("POST", "/api/v1/decisions", body[:10], headers)
    time.sleep(TO_NOTICE_S)
    web.process.terminate()
    time.sleep(TO_NOTICE_S)
    for name, connection, rest in (("a proposal", arriving, body[10:]), ("a wait", waiting, b"")):
        try:
            connection.send(rest)
            decision = json.load(connection.getresponse())
            traffic.acknowledged[decision["params"]["ref"]].add(decision["id"])
        except (OSError, HTTPException):
            yield f"The web server stopped without answering {name}."
    yield from _exits_cleanly(web)
    if traffic.acknowledged.get(last.ref):
        until(lambda: traffic.decision(last)["closed"], PATIENCE_S)


def _drain_workers(children, traffic, provider, held):
    """One of them has a write out."""
    for child in children:
        child.process.terminate()
    time.sleep(TO_NOTICE_S)
    provider.let_go.set()
    for child in children:
        yield from _exits_cleanly(child)
    if (state := traffic.decision(held)["state"]) != "verified":
        yield f"The workers stopped and left a write {state}."


def _exits_cleanly(child):
    # One that was still starting has nothing in hand, and no handler yet.
    if (status := child.process.wait(PATIENCE_S)) not in (0, -signal.SIGTERM):
        yield f"{child.name} ended with status {status} on SIGTERM."
