"""The time and the queries of each page, with few open decisions and with many."""

import statistics
import time
from contextlib import closing

from tests.benchmarks import in_process
from tests.benchmarks.history import run_for_real
from tests.support.provider import Provider

FEW, MANY = 100, 5_000
REQUESTS = 20


def measure(browser, path):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    times = []
    for _ in range(REQUESTS):
        started = time.perf_counter()
        assert browser.get(path).status_code == 200
        times.append(time.perf_counter() - started)
    with CaptureQueriesContext(connection) as queries:
        browser.get(path)
    return f"{1_000 * statistics.median(times):.0f} ms, {len(queries)} queries"


def main():
    with in_process.sayso(), closing(Provider()) as shop:
        from django.db import connection

        from tests.support.desk import Desk

        desk = Desk("acme", shop, clock=None)
        browser, waiting = desk.browser("lead"), desk.refund()[1]
        pages = {path: path for path in ("/inbox", "/attention", "/activity", "/status")}
        pages["/decisions/ID"] = f"/decisions/{waiting.id}"
        for total, more in ((FEW, FEW), (MANY, MANY - FEW)):
            run_for_real(desk, more)
            connection.cursor().execute("ANALYZE")
            for name, path in pages.items():
                print(f"{name} with {total:,} open: {measure(browser, path)}")


if __name__ == "__main__":
    main()
