"""The shop's REST API."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from config.demo.shop.books import Books, LineDropped, Refused
from config.services.ports import LOOPBACK


class Shop(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        super().__init__((LOOPBACK, port), _Handler)
        self.accounts: dict[str, Books] = {}  # by token


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def _handle(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            self._send(200, self._route(json.loads(body or "{}")))
        except Refused as refusal:
            self._send(refusal.status, {"error": str(refusal)})
        except json.JSONDecodeError:
            self._send(400, {"error": "The body is not JSON."})
        except LineDropped:
            self.close_connection = True

    do_GET = do_POST = do_PUT = _handle

    def _route(self, body: Any) -> Any:
        books = self.server.accounts.get(self.headers.get("Authorization", "").removeprefix("Bearer "))
        if books is None:
            raise Refused(401, "That token is unknown.")
        key = self.headers.get("Idempotency-Key", "")
        match self.command, self.path.split("/")[1:], body:
            case "GET", ["orders" | "tickets" as shelf, number], _:
                return books.read(shelf, number)
            case "GET", ["effects", sought], _:
                return books.look_up(sought)
            case "GET", ["ledger"], _:
                return books.ledger()
            case "POST", ["orders", number, "refunds"], {"cents": int(cents)}:
                return books.refund(number, key, cents)
            case "POST", ["tickets", number, "replies"], {"text": str(text)}:
                return books.reply(number, key, text)
            case "PUT", ["tickets", number, "tag"], {"tag": str(tag)}:
                return books.tag(number, key, tag)
            case "POST", ["orders", _, "replacements"], _:
                # The warehouse is out of order: it does nothing, and doesn't say so.
                raise LineDropped
        raise Refused(400, "The shop takes no such request.")

    def _send(self, status: int, value: Any) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is Sayso's."""
