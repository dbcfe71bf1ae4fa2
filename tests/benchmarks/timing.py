"""Times a page on the server, through all of its middleware."""

import statistics
import time
from math import ceil
from pathlib import Path
from typing import NamedTuple


def p95(values):
    return sorted(values)[ceil(0.95 * len(values)) - 1]


class Timing(NamedTuple):
    p95: float
    median: float
    python: float  # CPU time, which other work on the machine changes little
    postgres: float
    queries: int
    kilobytes: float  # as sent

    @property
    def cpu(self):
        return self.python + self.postgres

    def __str__(self):
        cpu = f"CPU {self.python:.0f} ms in Python and {self.postgres:.0f} in Postgres"
        return f"p95 {self.p95:.0f} ms, median {self.median:.0f}, {cpu}, {self.queries} queries"


def measure(browser, address, requests, warm_up=True):
    """`address` may be a maker of addresses."""

    def get():
        path = address() if callable(address) else address
        page = browser.get(path, headers={"Accept-Encoding": "gzip"})
        assert page.status_code == 200, (path, page.status_code)
        return page.getvalue()

    if warm_up:
        get()
    return timed(get, requests)


def timed(job, times):
    """`job` returns what it would send."""
    from django.db import connection

    def count(execute, *statement):
        queries.append(statement)
        return execute(*statement)

    def once():
        started = time.perf_counter()
        size = len(job())
        return 1_000 * (time.perf_counter() - started), size

    queries, before = [], _cpu_ms()
    with connection.execute_wrapper(count):
        laps, sizes = zip(*(once() for _ in range(times)), strict=True)
    cpu = ((now - then) / times for now, then in zip(_cpu_ms(), before, strict=True))
    return Timing(p95(laps), statistics.median(laps), *cpu, round(len(queries) / times), max(sizes) / 1_000)


def _cpu_ms():
    """Of this process, and of its connection's, without any parallel workers."""
    from django.db import connection

    backend = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    return 1_000 * time.process_time(), int(backend.read_text().split()[0]) / 1e6
