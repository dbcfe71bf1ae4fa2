"""Sockets that share one deadline between all their operations.

A socket's own timeout starts again with each byte, so a provider that drips could hold a call for ever.
"""

import socket
import ssl
import time
from typing import Any


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._at = time.monotonic() + seconds

    def seconds_left(self) -> float:
        return max(self._at - time.monotonic(), 0)

    def timeout_s(self) -> float:
        """The seconds left, for a socket. Raises TimeoutError at zero, which would mean non-blocking."""
        if left := self.seconds_left():
            return left
        raise TimeoutError


class DeadlineSocket(socket.socket):
    """Covers `sendall`, `recv`, and the `recv_into` that http.client calls through `makefile`."""

    deadline: Deadline

    def recv(self, *args: Any) -> bytes:
        self.settimeout(self.deadline.timeout_s())
        return super().recv(*args)

    def recv_into(self, *args: Any, **kwargs: Any) -> int:
        self.settimeout(self.deadline.timeout_s())
        return super().recv_into(*args, **kwargs)

    def send(self, *args: Any) -> int:  # over TLS, `sendall` is a loop around this
        self.settimeout(self.deadline.timeout_s())
        return super().send(*args)

    def sendall(self, *args: Any) -> None:
        self.settimeout(self.deadline.timeout_s())
        super().sendall(*args)


class DeadlineTLSSocket(DeadlineSocket, ssl.SSLSocket):
    pass
