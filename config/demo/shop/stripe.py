"""The fake of Stripe, with a line that drops for some payments."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from connectors.fakes.faults import Fault
from connectors.fakes.wire import Call, Reply
from connectors.stripe.fake import FakeStripe


class ShopsStripe(FakeStripe):
    def __init__(self, port: int = 0) -> None:
        self.bad_lines: set[str] = set()  # charges: the first refund of each is made, and its answer lost
        self.requests: Counter[str] = Counter()  # to refund, by charge
        super().__init__(port)

    def serve(self, call: Call, apply: Callable[[], Reply], *, is_write: bool, is_signed_in: bool) -> Reply | None:
        with self.lock:
            if is_write and (charge := call.form.get("charge")):
                self.requests[charge] += 1
                if charge in self.bad_lines and self.requests[charge] == 1:
                    self.fail_next(Fault.LOSE_REPLY)
            return super().serve(call, apply, is_write=is_write, is_signed_in=is_signed_in)

    def ledger(self) -> list[dict[str, Any]]:
        """Each refund that was paid, the newest first."""
        with self.lock:
            return [self._row(refund) for refund in reversed(self.refunds.values())]

    def _row(self, refund: dict[str, Any]) -> dict[str, Any]:
        charge = self.charges[refund["charge"]]
        return {
            "order": charge["description"],
            "customer": self.customers[charge["customer"]]["name"],
            "at": refund["created"],
            "cents": refund["amount"],
            "requests": self.requests[charge["id"]],
            "answer_lost": charge["id"] in self.bad_lines,
        }
