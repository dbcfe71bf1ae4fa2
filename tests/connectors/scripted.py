"""A loopback server that answers with exactly the bytes, and the timing, that a test gives it."""

import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPMessage, parse_headers
from socketserver import StreamRequestHandler, ThreadingTCPServer


@dataclass(frozen=True)
class Arrival:
    connection: int  # counts from 1
    line: str
    headers: HTTPMessage
    body: bytes


def reply(status=200, body=b"{}", **headers):
    headers = {"Content_Length": len(body)} | headers
    fields = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} Status\r\n{fields}\r\n".encode() + body


def then_hang_up(sent=b""):
    def answer(sock):
        sock.sendall(sent)
        sock.shutdown(socket.SHUT_RDWR)

    return answer


def then_drip(sent):
    def answer(sock):
        sock.sendall(sent)
        for _ in range(200):
            sock.sendall(b"1")
            time.sleep(0.05)

    return answer


class ScriptedServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tls = tls
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.script = deque()
        self.arrivals = []
        self.sockets = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, *steps):
        """Each step answers one request: bytes, or a function of the socket. After them comes 200."""
        self.script.extend(steps)

    def get_request(self):
        sock, address = super().get_request()
        if self.tls:
            sock = self.tls.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        self.sockets.append(sock)
        return sock, address

    def hang_up(self):
        for sock in self.sockets:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def server_close(self):
        self.shutdown()
        self.hang_up()
        super().server_close()


class _Handler(StreamRequestHandler):
    def handle(self):
        number = self.server.sockets.index(self.connection) + 1
        with suppress(OSError):  # the client is expected to give up at times
            while line := self.rfile.readline():
                headers = parse_headers(self.rfile)
                body = self.rfile.read(int(headers.get("Content-Length", 0)))
                self.server.arrivals.append(Arrival(number, line.decode().strip(), headers, body))
                step = self.server.script.popleft() if self.server.script else reply()
                step(self.connection) if callable(step) else self.connection.sendall(step)
