"""Starts child processes, restarts those that die, and stops them in reverse order."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from config.console import progress
from config.errors import SetupError
from config.services import watchdog

MAX_EXITS_PER_MINUTE = 5


def python_module(module: str, *args: str) -> list[str]:
    # -P keeps the working folder off the path, where a stranger's `config` would shadow ours.
    return [sys.executable, "-P", "-m", module, *args]


@dataclass
class Child:
    name: str
    command: Sequence[str | Path]
    stop_signal: int = signal.SIGTERM
    grace_s: float = 10
    log: Path | None = None
    popen_options: dict[str, Any] = field(default_factory=dict)
    exits_at: list[float] = field(default_factory=list)
    process: subprocess.Popen[bytes] = field(init=False)

    @property
    def where_to_look(self) -> str:
        return f"see {self.log}" if self.log else "see the messages above"


class Supervisor:
    """No child outlives its supervisor. The locks in `held` stay taken until the last child has gone."""

    def __init__(self, held: Sequence[int] = ()) -> None:
        self._held = held
        self._children: list[Child] = []

    def __enter__(self) -> Self:
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", watchdog.__file__],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            pass_fds=self._held,
        )
        return self

    def __exit__(self, *exception: object) -> None:
        while self._children:
            _stop(self._children[-1])
            self._children.pop()
            self._brief_watchdog()
        self._watchdog.communicate()

    def start(self, child: Child) -> None:
        self._spawn(child)
        self._children.append(child)
        self._brief_watchdog()

    def wait_until(self, ready: Callable[[], bool], *children: Child, timeout_s: float = 120) -> None:
        deadline = time.monotonic() + timeout_s
        while not ready():
            for child in children:
                if child.process.poll() is not None or time.monotonic() > deadline:
                    raise SetupError(f"{child.name} didn't start; {child.where_to_look}.")
            time.sleep(0.03)

    def restart_dead(self) -> None:
        for child in self._children:
            if child.process.poll() is None:
                continue
            now = time.monotonic()
            child.exits_at = [at for at in child.exits_at if now - at < 60] + [now]
            if len(child.exits_at) >= MAX_EXITS_PER_MINUTE:
                raise SetupError(f"{child.name} keeps exiting, so Sayso stopped; {child.where_to_look}.")
            progress(f"{child.name} exited with status {child.process.returncode}; starting it again.")
            _stop(child)
            time.sleep(len(child.exits_at) - 1)
            self._spawn(child)
            self._brief_watchdog()

    def _spawn(self, child: Child) -> None:
        with child.log.open("ab") if child.log else nullcontext() as log:
            # A session of its own keeps Ctrl-C from reaching the child out of turn.
            child.process = subprocess.Popen(
                child.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                pass_fds=self._held,
                **child.popen_options,
            )

    def _brief_watchdog(self) -> None:
        assert self._watchdog.stdin
        children = [[child.process.pid, child.stop_signal] for child in reversed(self._children)]
        with suppress(BrokenPipeError):
            self._watchdog.stdin.write(json.dumps(children).encode() + b"\n")


def _stop(child: Child) -> None:
    child.process.send_signal(child.stop_signal)
    with suppress(subprocess.TimeoutExpired):
        child.process.wait(child.grace_s)
    # Its own children go too, even when it died first.
    with suppress(ProcessLookupError):
        os.killpg(child.process.pid, signal.SIGKILL)
    child.process.wait()
