"""The locks by which the commands of one home take turns. The system frees each when its holders have gone."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from config.errors import SetupError
from config.home import Home

LEFTOVERS_GO_WITHIN_S = 30


def _taken(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def turn(home: Home) -> Iterator[None]:
    """Held while a command finds out whether `serve` is running, and while it starts services if not."""
    with (home.path / "turn.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def serving(home: Home) -> Iterator[None]:
    with (home.path / "serve.lock").open("w") as file:
        if not _taken(file):
            raise SetupError(f"Sayso is already running from {home.path}; stop it, or set another SAYSO_HOME.")
        yield


def is_served(home: Home) -> bool:
    with (home.path / "serve.lock").open("w") as file:
        return not _taken(file)


@contextmanager
def services(home: Home) -> Iterator[int]:
    """Children inherit this one, so after a crash it stays taken until the last of them has been stopped."""
    with (home.path / "services.lock").open("w") as file:
        deadline = time.monotonic() + LEFTOVERS_GO_WITHIN_S
        while not _taken(file):
            if time.monotonic() > deadline:
                raise SetupError(f"Processes of an earlier run still use {home.path}; stop them and try again.")
            time.sleep(0.1)
        yield file.fileno()
