"""The inbox with 10,000 open decisions: each page on the server, then the way to the next packet in a real browser."""

import argparse
import os
import statistics
import subprocess
import urllib.request
from contextlib import contextmanager, suppress

from config.services.ports import free_port
from tests.benchmarks import in_process
from tests.benchmarks.history import proposals
from tests.benchmarks.timing import measure, p95
from tests.support.install import CHECKOUT, SAYSO, until

OPEN, ANSWERED = 10_000, 200
REQUESTS, CASES = 40, 20
READING_MS = 700  # a packet takes no key until it has been on screen for a moment

# From the key to the first frame that shows another case.
STOPWATCH = """() => {
  window.laps = [];
  let pressedAt;
  document.addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  document.addEventListener("htmx:afterSwap", (event) => {
    if (event.target.id !== "decision") return;
    requestAnimationFrame(() => setTimeout(() => laps.push(performance.now() - pressedAt)));
  });
}"""
WEIGHTS = """() => [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
  .map((each) => [each.encodedBodySize, each.decodedBodySize])"""


def submit(desk, batch):
    results = desk.call("bot", "POST", "/decisions/batch", {"proposals": batch}).json()["results"]
    desk.engine.wake()
    return results


def fill(desk, number=OPEN):
    """Through the real engine: of every 250, 100 refunds, the reply to each, and 50 routine tags."""
    from django.db import connection

    from decisions.models import Decision

    desk.add_replies()
    # So that a kept database stays of use.
    desk.apply(gates={name: gate | {"expiry": "P7D"} for name, gate in desk.file["gates"].items()})
    for _ in range(number // 250):
        refunds = [
            each
            | {
                "action": "order.refund_held",
                "intent": f"Refund $84.00 for the lamp of {each['params']['order_id']}, which arrived cracked.",
                "case": f"ticket-{each['key']}",
            }
            | {"params": {"order_id": each["params"]["order_id"], "cents": 8_400}}
            for each in proposals(desk, 100)
        ]
        replies = [
            each
            | {"key": f"reply-{each['key']}", "action": "order.reply", "after": [made["id"]]}
            | {"params": {"order_id": each["params"]["order_id"], "text": "We have refunded $84.00 to your card."}}
            for each, made in zip(refunds, submit(desk, refunds), strict=True)
        ]
        submit(desk, replies)
        submit(desk, proposals(desk, 50))
    submit(desk, proposals(desk, ANSWERED // 2))
    for place, decision in enumerate(Decision.objects.filter(tenant=desk.tenant, action="order.tag")[:ANSWERED]):
        desk.respond(decision, "reject" if place % 2 else "defer")
    connection.cursor().execute("VACUUM ANALYZE")


def pages_for(person):
    """Each packet is opened for the first time, which costs the most."""
    from decisions.models import Decision

    waiting = Decision.objects.filter(closed_at=None).order_by("-id").values_list("id", flat=True)
    refunds, tags = (iter(waiting.filter(action=action)[:500]) for action in ("order.refund_held", "order.tag"))
    lists = ["/inbox", "/inbox?list=team", "/inbox?q=lamp", "/inbox?q=order-4321", "/inbox?q=nowhere"]
    beside = f"/inbox/live?tenant={person.tenant_id}&current={next(refunds)}"
    return {path: path for path in lists} | {
        "/inbox/ID, one packet": lambda: f"/inbox/{next(tags)}",
        "/inbox/ID, a refund and its reply": lambda: f"/inbox/{next(refunds)}",
        "/decisions/ID": lambda: f"/decisions/{next(refunds)}",
        "the queue beside a packet, or its poll after a change": beside,
        **{path: path for path in ("/inbox/bulk", "/attention", "/activity", "/status")},
    }


@contextmanager
def web_server():
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*SAYSO, "web", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | {"SAYSO_URL": url, "PYTHONPATH": str(CHECKOUT)}) as server:
        try:
            until(lambda: is_up(url))
            yield url
        finally:
            server.terminate()


def is_up(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/login"):
        return True
    return False


def in_a_browser(session):
    from playwright.sync_api import sync_playwright

    from tests.support.browser import QUIET_FLAGS, find_chromium

    with web_server() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        tab = browser.new_page(base_url=url)
        tab.context.add_cookies([{"name": "sessionid", "value": session, "url": url}])
        first = tab.request.get("/inbox").text().partition('data-opens="')[2][:36]
        tab.goto(f"/inbox/{first}", wait_until="load")
        tab.wait_for_selector("[data-opens]")
        sent, unpacked = (sum(sizes) / 1_000 for sizes in zip(*tab.evaluate(WEIGHTS), strict=True))
        print(f"a pair beside the queue, with its assets: {sent:.0f} KB sent, {unpacked:.0f} KB unpacked")
        tab.evaluate(STOPWATCH)
        for _ in range(2 * CASES):
            tab.wait_for_timeout(READING_MS)
            tab.keyboard.press("a")
            tab.keyboard.press("Enter")
            tab.wait_for_selector("form.htmx-request", state="detached")
        tab.wait_for_function("(cases) => laps.length === cases", arg=CASES)
        laps = tab.evaluate("laps")
        print(f"from Enter to the next case on screen: p95 {p95(laps):.0f} ms, median {statistics.median(laps):.0f} ms")
        browser.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", **in_process.KEEP)
    parser.add_argument("--no-browser", action="store_true")
    options = parser.parse_args()
    with in_process.sayso(options.keep):
        desk = in_process.seeded("acme", fill)
        print("No worker runs from here on, so no page has waited for a provider.")
        for who in ("owner", "lead"):
            browser = desk.browser(who)
            for name, address in pages_for(desk.person(who)).items():
                print(f"{who}, {name}: {measure(browser, address, REQUESTS)}", flush=True)
        if not options.no_browser:
            in_a_browser(desk.browser("lead").cookies["sessionid"].value)


if __name__ == "__main__":
    main()
