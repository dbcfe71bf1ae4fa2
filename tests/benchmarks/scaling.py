"""What each added worker gives, how long one tenant's chain is locked, and what a decision takes to store."""

import argparse
import subprocess
import time
from contextlib import ExitStack, contextmanager
from threading import Event, Thread
from unittest import mock

import psutil

from config.services.supervisor import python_module
from tests.benchmarks.rig import meter
from tests.benchmarks.rig.job import Job
from tests.benchmarks.rig.sayso import processes_of, serving

WORKERS, SLOW_MS = (1, 2, 3), 250
WARM_UP = 300
_STORED = "SELECT pg_database_size(current_database()), pg_current_wal_lsn() - '0/0'"


def without_its_own_worker(sayso):
    return meter.frozen(processes_of(sayso.install)["worker"])


@contextmanager
def awake(workers):
    """Each looks for work whenever a byte comes."""
    done = Event()

    def nudge():
        while not done.wait(0.05):
            for worker in workers:
                worker.stdin.write(b".")

    (thread := Thread(target=nudge)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def drain(tenants, workers, count):
    """Of a backlog that is already stored: decisions a second, and CPU ms for each."""
    (driver := tenants.driver()).run(tenants.accounts, count, approve=False)

    def cpu_s():
        postgres = processes_of(tenants.sayso.install)["postgres"]
        return meter.cpu_s({"workers": [psutil.Process(each.pid) for each in workers], "postgres": postgres})

    before, started = cpu_s(), time.monotonic()
    with awake(workers):
        tenants.wait_until_closed()
    seconds, used = time.monotonic() - started, cpu_s() - before
    tenants.settle(driver)
    return count / seconds, {name: 1_000 * each / count for name, each in used.items()}


def add_workers(quick, slow, count):
    with ExitStack() as stack:
        workers = []
        while len(workers) < max(WORKERS):
            command = python_module("config.roles", "helper")
            workers.append(stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)))
            drain(quick, workers[-1:], WARM_UP)
        for title, tenants, size in (("at once", quick, count), (f"in {SLOW_MS} ms", slow, count // 4)):
            for number in WORKERS:
                rate, cpu_ms = drain(tenants, workers[:number], size)
                print(f"Answered {title}, {number} workers: {rate:.0f} a second, CPU ms {meter.itemized(cpu_ms, 2)}")


def chain_ceiling(tenants, count):
    """From the first of the locks that a closing takes for its whole tenant or agent, to the commit that frees them."""
    from django.db import transaction

    from decisions import learning
    from decisions.engine import Engine

    held_s, lock_tracks = [], learning.lock_tracks

    def timed(tracks):
        started = time.perf_counter()
        transaction.on_commit(lambda: held_s.append(time.perf_counter() - started))
        return lock_tracks(tracks)

    (driver := tenants.driver()).run(tenants.accounts, count, approve=False)
    with mock.patch.object(learning, "lock_tracks", timed):
        Engine().wake()
    tenants.wait_until_closed()
    tenants.settle(driver)
    print(f"The chain was locked for {1_000 * sum(held_s) / len(held_s):.1f} ms a commit", end=", ")
    print(f"with {count / len(held_s):.0f} receipts in each. That allows {count / sum(held_s):,.0f} a second.")


def storage(tenants, count):
    """With the indexes for search and the tallies, which follow from behind."""
    from inbox.audit import upkeep
    from inbox.insights import tallying

    def stored():
        upkeep.run()
        tallying.catch_up(patience_s=600)
        return tenants.sayso.sql(_STORED)[0]

    before = stored()
    tenants.run(count)
    size_kb, log_kb = ((after - earlier) / count / 1_000 for after, earlier in zip(stored(), before, strict=True))
    print(f"A decision takes {size_kb:.0f} kB in the database, and writes {log_kb:.0f} kB of its log.")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.scaling", description=__doc__)
    parser.add_argument("--count", type=int, default=2_000, help="decisions in a backlog")
    count = parser.parse_args().count
    with serving() as sayso:
        quick, slow = sayso.enrol("quick", Job()), sayso.enrol("slow", Job(delay_ms=SLOW_MS))
        with without_its_own_worker(sayso):
            add_workers(quick, slow, count)
            chain_ceiling(quick, count)
        storage(quick, count)
        quick.check()
        slow.check()


if __name__ == "__main__":
    main()
