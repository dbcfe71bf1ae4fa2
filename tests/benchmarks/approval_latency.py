"""From sending an approval to the provider's receipt of the write, on an idle install with default settings."""

import statistics
import time
from contextlib import closing

from tests.support.install import Install, until
from tests.support.provider import Provider
from tests.support.tenant_file import tenant_file

APPROVALS = 100
IDLE_S = 0.15


def main():
    with Install() as install, closing(Provider()) as shop:
        install.start().apply(tenant_file("acme", shop.url))
        bot, lead = install.token("acme", "--agent", "bot"), install.token("acme", "--person", "lead@acme.test")
        delays_ms = []
        for _ in range(APPROVALS):
            order = shop.add_order()
            proposal = {"action": "order.refund", "params": {"order_id": order, "cents": 500}, "intent": "Refund."}
            decision = install.call(bot, "POST", "/decisions", proposal, key=order).json()
            digest = install.decision(bot, decision["id"], "awaiting_human")["digest"]
            time.sleep(IDLE_S)

            sent_at = time.perf_counter()
            install.call(
                lead, "POST", f"/decisions/{decision['id']}/responses", {"response": "approve", "digest": digest}
            )
            [write] = until(lambda order=order: shop.requests(order))

            delays_ms.append(1_000 * (write.arrived_at - sent_at))
            install.decision(bot, decision["id"], "verified")
            assert len(shop.effects(order)) == 1
    p95 = statistics.quantiles(delays_ms, n=20)[-1]
    print(f"{APPROVALS} approvals: median {statistics.median(delays_ms):.1f} ms, p95 {p95:.1f} ms")


if __name__ == "__main__":
    main()
