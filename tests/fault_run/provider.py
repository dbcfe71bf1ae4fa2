"""The providers, and the one log of what they really did. Nothing that the run breaks can touch it."""

import json
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.fault_run.tenant import SETTLES_S, TIMEOUT_S
from tests.fault_run.workload import Mishap

LANDS_AFTER_S = TIMEOUT_S + SETTLES_S / 2  # within what the tenant file promises of it


@dataclass(frozen=True)
class Effect:
    provider: str
    params: dict
    at: float  # time.monotonic()


class Provider:
    def __init__(self):
        self.effects = []
        self.mishaps = {}  # still to come, by ref
        self.tally = Counter()
        self.holding, self.let_go = threading.Event(), threading.Event()
        self._paid, self._keys, self._lock = Counter(), set(), threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.let_go.set()
        self._server.shutdown()
        self._server.server_close()

    def read(self, shelf, name):
        if shelf == "effects":
            return 200 if name in self._keys else 404, {}
        return 200, {"paid": self._paid[name]}

    def write(self, provider, params, key):
        """The status of the reply, or None to hang up."""
        with self._lock:
            mishap = self.mishaps.pop(params["ref"], Mishap.NONE)
            self.tally.update(["writes received", *([mishap.replace("_", " ")] if mishap != Mishap.NONE else [])])
        match mishap:
            case Mishap.REQUEST_LOST:
                return None
            case Mishap.THROTTLED:
                return 429
            case Mishap.LANDS_LATE:
                time.sleep(LANDS_AFTER_S)
            case Mishap.HELD:
                self.holding.set()
                self.let_go.wait()
        self._apply(provider, params, key)
        return {Mishap.REPLY_LOST: None, Mishap.ERROR_AFTER_EFFECT: 500}.get(mishap, 200)

    def _apply(self, provider, params, key):
        with self._lock:
            if provider == "keyed" and key and key in self._keys:
                self.tally["repeated key dropped"] += 1
                return
            self._keys.add(key)
            self._paid[params["order"]] += params["cents"]
            self.effects.append(Effect(provider, params, time.monotonic()))


class _Server(ThreadingHTTPServer):
    request_queue_size = 1_024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # its caller was killed
            super().handle()

    def do_GET(self):
        self._reply(*self.server.provider.read(*self.path.split("/")[2:]))

    def do_POST(self):
        _, provider, _, _, *in_path = self.path.split("/")
        params = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if status := self.server.provider.write(provider, params, self.headers["Idempotency-Key"] or "".join(in_path)):
            self._reply(status, {})
        else:
            self.close_connection = True

    def _reply(self, status, body):
        data = json.dumps(body)
        self.wfile.write(f"HTTP/1.1 {status} -\r\nContent-Length: {len(data)}\r\n\r\n{data}".encode())
