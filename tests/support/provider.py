"""A shop on loopback, whose faults, requests and effects are kept by order."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from connectors.fakes.faults import Fault
from connectors.fakes.routes import route
from connectors.fakes.web import WebFake
from connectors.fakes.wire import Call, Reply

__all__ = ["Fault", "Provider"]


@dataclass(frozen=True)
class Write:
    order_id: str
    verb: str
    body: Any
    key: str | None  # from the Idempotency-Key header, else from `?key=`
    deduplicated: bool  # only the header stops a repeat
    arrived_at: float  # time.perf_counter()

    @classmethod
    def of(cls, call: Call):
        order_id, verb = call.path.split("/")[2:]
        header = call.headers["Idempotency-Key"]
        return cls(order_id, verb, call.json, header or call.query.get("key"), bool(header), call.arrived_at)


class Provider:
    def __init__(self):
        self.orders = {}
        self.unreadable = set()
        self._effects = defaultdict(list)
        self._keys = set()
        self.fake = _Shop(self)
        self.url, self.close, self.release = self.fake.url, self.fake.stop, self.fake.release

    def add_order(self, **fields):
        with self.fake.lock:
            order_id = f"order-{len(self.orders) + 1}"
            usual = {"status": "delivered", "total": 10_000, "refunded": 0, "tags": [], "note": ""}
            self.orders[order_id] = usual | fields
        return order_id

    def fail_next(self, order_id, *faults):
        """Each fault spoils one of the order's next writes."""
        self.fake.fail_next(*faults, on=f"/orders/{order_id}/")

    def requests(self, order_id):
        """Every Write that arrived."""
        return [Write.of(call) for call in self.fake.writes if call.path.startswith(f"/orders/{order_id}/")]

    def effects(self, order_id):
        """Every Write that changed the order."""
        return list(self._effects[order_id])

    def _read(self, parts):
        match parts:
            case ["orders", order_id] if order_id in self.unreadable:
                return self.fake.unavailable
            case ["orders", order_id] if order_id in self.orders:
                return self.orders[order_id]
            case ["effects", key] if key in self._keys:
                return {"key": key}
        return self.fake.not_found

    def _apply(self, write):
        if write.deduplicated and write.key in self._keys:
            return
        order = self.orders[write.order_id]
        match write.verb:
            case "refunds":
                order["refunded"] += write.body["cents"]
            case "tag":
                order["tags"] = [*order["tags"], write.body["tag"]]
            case "replies":
                order["replies"] = [*order.get("replies", ()), write.body["text"]]
            case "untag":
                order["tags"] = [tag for tag in order["tags"] if tag != write.body["tag"]]
        self._keys.add(write.key)
        self._effects[write.order_id].append(write)
        self.fake.effect(write.verb, order_id=write.order_id)


class _Shop(WebFake):
    def __init__(self, provider):
        self._provider = provider
        super().__init__()

    @property
    def entry(self):
        return {"kind": "http", "base_url": self.url}

    def accepts(self, call):
        return True

    def go_dark(self, call):
        self._provider.unreadable.add(Write.of(call).order_id)

    def cause_side_effect(self, call):
        self._provider.orders[Write.of(call).order_id]["note"] += "Touched by a side effect."

    @route("GET", "/{shelf}/{name}")
    def read(self, call, shelf, name):
        return self._provider._read([shelf, name])

    @route("POST", "/quotes/{order_id}")
    def quote(self, call, order_id):
        order = self._provider.orders[order_id]
        return Reply(200, {"fee": call.json["cents"] // 100, "note": order["note"]})

    @route("POST", "/orders/{order_id}/{verb}")
    def write(self, call, order_id, verb):
        if order_id not in self._provider.orders or verb not in ("refunds", "replies", "tag", "untag"):
            return self.not_found
        self._provider._apply(Write.of(call))
        return Reply(200, {"ok": True})
