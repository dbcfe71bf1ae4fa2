"""/me, /activity, the searches and /insights beside a long history: `python -m tests.benchmarks.million [RECEIPTS]`.

A million receipts take about 15 GB of temporary disk. It exits with 1 if a page misses its target.
"""

import argparse
import random
import statistics
import time
from contextlib import closing
from datetime import timedelta

from tests.benchmarks import in_process
from tests.benchmarks.pages import p95
from tests.support.provider import Provider

REQUESTS = 40
PAGE_MS, INSIGHTS_MS = 150, 500
# Only while seeding, in a cluster that is thrown away.
_IN_A_HURRY = {"max_wal_size": "'4GB'", "fsync": "off", "full_page_writes": "off", "autovacuum": "off"}


def pages(total):
    """Each is (who, name, its address or a maker of addresses)."""
    from django.utils import timezone

    from inbox.insights.index import first_id_at
    from tests.benchmarks.seeding import DAYS

    def order():
        return random.randint(total // 10, total)

    def moment():
        return timezone.now() - timedelta(days=random.uniform(0, DAYS))

    def about_employee():
        return random.randrange(max(total // 5_000, 1)) * 5_000 + random.randrange(100)

    year = f"first={timezone.localdate() - timedelta(days=364)}"
    activity = {
        "/activity": "/activity",
        "/activity, a later page": lambda: f"/activity?before={first_id_at(moment())}",
        "/activity, an order": lambda: f"/activity?q=order:{order()}",
        "/activity, a common word": "/activity?q=lamp",
        "/activity, two common words that never meet": "/activity?q=lamp+late",
        "/activity, no match": "/activity?q=nowhere",
        "/activity, an unusual state": "/activity?state=rejected",
        "/activity, a state that none has": "/activity?state=failed_safe",
        "/activity, behind a figure": f"/activity?counted=review:overridden&{year}",
        "/activity, behind one day": lambda: f"/activity?counted=arrived&first={(day := moment().date())}&last={day}",
    }
    insights = {"/insights": "/insights", "/insights, a year": f"/insights?{year}"}
    insights["/insights, a year's table"] = f"/insights/keeping-up?{year}"
    by_reader = {
        "employee": {
            "/me": "/me",
            "/me, an order": lambda: f"/me?q={about_employee()}",
            "/me, a common word": "/me?q=review",
            "/me, no match": "/me?q=nowhere",
        },
        "owner": activity | insights,
        "lead": activity | insights,
        "accountant": {"/activity, a queue with nothing in it": "/activity"},
        "auditor": {
            "/audit": "/audit",
            "/audit, an order": lambda: f"/audit?q=order+{order()}",
            "/audit, a person": "/audit?person=lead",
            "/audit, an action and a day": lambda: f"/audit?action=order.tag&last={moment().date()}",
            "/audit, no match": "/audit?q=nowhere",
        },
    }
    return [(who, name, address) for who, theirs in by_reader.items() for name, address in theirs.items()]


def measure(browser, address, requests):
    """The p95, with a line about it. The first request warms up."""
    times, cpu = [], 0
    for _ in range(requests + 1):
        path = address() if callable(address) else address
        started, cpu_started = time.perf_counter(), time.process_time()
        page = browser.get(path)
        cpu += (time.process_time() - cpu_started) * bool(times)
        times.append(1_000 * (time.perf_counter() - started))
        assert page.status_code == 200, (path, page.status_code)
    slow, rows = p95(times[1:]), page.content.count(b'class="item-link"')
    timed = f"p95 {slow:.0f} ms, median {statistics.median(times[1:]):.0f} ms"
    return slow, f"{timed}, {1_000 * cpu / requests:.0f} ms of Python's CPU" + (f", {rows} rows" if rows else "")


def configure(*statements):
    from django.db import connection

    for statement in (*statements, "SELECT pg_reload_conf()"):
        connection.cursor().execute(statement)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipts", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--requests", type=int, default=REQUESTS, help="for each page")
    options = parser.parse_args()
    with in_process.sayso(), closing(Provider()) as shop:
        from tests.benchmarks.seeding import seed
        from tests.support.desk import Desk

        desk, total, started = Desk("acme", shop, clock=None), max(options.receipts, 1_000), time.perf_counter()
        configure(*(f"ALTER SYSTEM SET {name} = {value}" for name, value in _IN_A_HURRY.items()))
        seed(desk, total)
        configure("CHECKPOINT", "ALTER SYSTEM RESET ALL")
        print(f"seeded {total:,} receipts in {time.perf_counter() - started:.0f} s", flush=True)
        missed = 0
        for who, name, address in pages(total):
            slow, said = measure(desk.browser(who), address, options.requests)
            target = INSIGHTS_MS if name.startswith("/insights") else PAGE_MS
            missed += slow >= target
            print(f"{who}, {name}: {said}" + (f". MISSES {target} ms" if slow >= target else ""), flush=True)
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    main()
