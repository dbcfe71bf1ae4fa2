"""Memory, the time to find and lock due work, and dead rows, through a long spell of full load."""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.rig import meter
from tests.benchmarks.rig.job import Job
from tests.benchmarks.rig.sayso import processes_of, serving

REPORTS = 10
COLUMNS = ("minute", "decisions", "a second", "web MB", "worker MB", "claim ms", "dead rows", "kB each", "lanes MB")
_BLOAT = """
SELECT n_dead_tup, pg_total_relation_size(relid) / 1e3 / greatest(n_live_tup, 1),
    pg_relation_size('decision_lanes') / 1e6
FROM pg_stat_user_tables WHERE relname = 'decisions_decision'"""
_MOST_DEAD = """
SELECT relname, n_live_tup, n_dead_tup, autovacuum_count, pg_total_relation_size(relid) / 1e6
FROM pg_stat_user_tables WHERE n_tup_upd + n_tup_del > 0 ORDER BY n_tup_upd + n_tup_del DESC LIMIT 6"""


def claim_s():
    """The worker's own statement. Outside a transaction, its locks are gone as it returns."""
    from django.utils import timezone

    from decisions import due

    started = time.perf_counter()
    due.take(1, timezone.now())
    return time.perf_counter() - started


def load(kinds, turn, until):
    done = 0
    while time.monotonic() < until:
        done += sum(len(tenants.run(max(turn // share, 1))[1]) for tenants, share in kinds)
    return done


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.soak", description=__doc__)
    parser.add_argument("minutes", nargs="?", type=float, default=20)
    parser.add_argument("--count", type=int, default=1_000, help="unattended decisions in a turn")
    given = parser.parse_args()
    with serving() as sayso, ThreadPoolExecutor(1) as pool:
        jobs = {"alone": (Job(), 1), "capped": (Job(one_cap=True), 5), "approved": (Job(approved=True), 10)}
        kinds = [(sayso.enrol(name, job), share) for name, (job, share) in jobs.items()]
        print(*(f"{name:>10}" for name in COLUMNS))
        started, total = time.monotonic(), 0
        for report in range(1, REPORTS + 1):
            since, claims_s = time.monotonic(), []
            spell = pool.submit(load, kinds, given.count, started + 60 * given.minutes * report / REPORTS)
            while not (claims_s and spell.done()):
                claims_s.append(claim_s())
                time.sleep(0.25)
            total += (done := spell.result())
            now, memory = time.monotonic(), meter.memory_mb(processes_of(sayso.install))
            row = [(now - started) / 60, total, done / (now - since), memory["web"], memory["worker"]]
            row += [1_000 * statistics.median(claims_s), *sayso.sql(_BLOAT)[0]]
            print(*(f"{each:>10,}" if isinstance(each, int) else f"{each:>10.1f}" for each in row), flush=True)
        for name, live, dead, vacuums, size_mb in sayso.sql(_MOST_DEAD):
            print(f"{name}: {live:,} rows and {dead:,} dead in {size_mb:.1f} MB, vacuumed {vacuums} times")
        for tenants, _ in kinds:
            tenants.check()


if __name__ == "__main__":
    main()
