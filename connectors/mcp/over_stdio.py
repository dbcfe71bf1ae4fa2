"""A program that the operator named, spoken to through its standard input and output."""

import logging
import os
import selectors
import subprocess
import threading
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import IO

import orjson

from connectors.deadline import Deadline
from connectors.http.exchange import MAX_REPLY_BYTES
from connectors.mcp.settings import McpSettings
from connectors.mcp.tools import CALL
from connectors.mcp.wire import Envelope, Failed, Message, lost, unsent
from connectors.redaction import Redactor

INHERITED = ("HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "TMPDIR", "TZ", "USER")
# Longer than the longest `refresh_every` and `timeout`, so only a program that hangs or is not in use is stopped.
SILENT_FOR_S = 660
# It leads the program's process group, and stops that group when its input closes, however Sayso ends.
KEEPER = "trap '' HUP INT TERM; read _; kill -TERM 0; sleep 2; kill -KILL 0"

log = logging.getLogger(__name__)


class StdioWire:
    def __init__(self, settings: McpSettings, redact: Redactor) -> None:
        self._address, self._redact = settings.address, redact
        self._waiting: dict[str | int | None, Future[bytes]] = {}
        self._writing, self._ending = threading.Lock(), threading.Event()
        self._is_deaf, self._heard_at = False, time.monotonic()
        self._last_words, self._has_seen_records = deque[bytes](maxlen=20), False
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", KEEPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment,
            process_group=0,
        )
        try:
            self._process = subprocess.Popen(
                [settings.command or "", *settings.args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment | settings.secrets,
                cwd=settings.cwd or "/",
                process_group=self._keeper.pid,
            )
        except OSError as error:
            self._keeper.kill()
            self._keeper.communicate()
            raise unsent(f"The program could not be started: {error.strerror}.") from None
        assert self._process.stdin
        self._input = self._process.stdin
        os.set_blocking(self._input.fileno(), False)
        threading.Thread(target=self._listen, args=[self._process.stdout], name="mcp", daemon=True).start()
        threading.Thread(target=self._overhear, args=[self._process.stderr], name="mcp", daemon=True).start()
        threading.Thread(target=self._watch, name="mcp", daemon=True).start()

    @property
    def has_ended(self) -> bool:
        return self._ending.is_set() or self._process.poll() is not None

    def ask(self, request: Message, headers: dict[str, str], deadline: Deadline) -> bytes:
        self._has_seen_records |= request["method"] == CALL
        answer = self._waiting[request["id"]] = Future()
        try:
            self.tell(request, headers, deadline)
            return answer.result(deadline.seconds_left())
        except TimeoutError:
            raise lost("The program did not answer in time.") from None
        finally:
            del self._waiting[request["id"]]

    def tell(self, notification: Message, headers: dict[str, str], deadline: Deadline) -> None:
        if not self._writing.acquire(timeout=deadline.seconds_left()):
            raise unsent("The program is not reading its input.")
        try:
            if self._is_deaf or self._input.closed:
                raise unsent("The program has stopped.")
            self._write(orjson.dumps(notification) + b"\n", deadline)
        finally:
            self._writing.release()

    def end(self) -> None:
        self._ending.set()

    def _write(self, data: bytes, deadline: Deadline) -> None:
        sent = 0
        try:
            with selectors.DefaultSelector() as selector:
                selector.register(self._input, selectors.EVENT_WRITE)
                while sent < len(data):
                    if selector.select(deadline.timeout_s()):
                        sent += os.write(self._input.fileno(), data[sent:])
        except OSError:
            if sent:  # half a line would spoil the next one
                self._is_deaf = True
                self.end()
            raise (lost if sent else unsent)("The program is not reading its input.") from None

    def _listen(self, output: IO[bytes]) -> None:
        with output:
            # A longer line comes in pieces that are not JSON, so its call times out.
            for line in iter(partial(output.readline, MAX_REPLY_BYTES), b""):
                envelope = Envelope.of(line)
                if envelope.method:
                    self._reply_to(envelope)
                elif (answer := self._waiting.get(envelope.id)) and not answer.done():
                    self._heard_at = time.monotonic()
                    answer.set_result(line)
        self._is_deaf = True
        self.end()
        for answer in list(self._waiting.values()):
            if not answer.done():
                answer.set_exception(lost("The program stopped before it answered."))

    def _reply_to(self, request: Envelope) -> None:
        refusal = {"error": {"code": -32601, "message": "Sayso relays tool calls only."}}
        reply = {"result": {}} if request.method == "ping" else refusal
        with suppress(Failed, orjson.JSONEncodeError):
            self.tell({"jsonrpc": "2.0", "id": request.id} | reply, {}, Deadline(1))

    def _overhear(self, errors: IO[bytes]) -> None:
        with errors:
            self._last_words.extend(iter(partial(errors.readline, 2**16), b""))

    def _watch(self) -> None:
        while self._process.poll() is None:
            is_unwanted = self._ending.is_set() or time.monotonic() - self._heard_at > SILENT_FOR_S
            if is_unwanted and not self._waiting:
                break
            time.sleep(0.25)
        self.end()
        status = self._process.poll()
        with self._writing:
            self._input.close()
        self._keeper.communicate()
        self._process.wait()
        if status is not None:
            words = self._redact.text(b"".join(self._last_words).decode(errors="replace"))[-2_000:]
            words = "Its last words may quote a call, and are left out." if self._has_seen_records else words
            log.warning("The MCP server %s exited with status %s.\n%s", self._address, status, words)
