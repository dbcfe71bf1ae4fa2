"""How soon `sayso serve` is ready, what it costs while idle, and how soon `sayso token` answers."""

import argparse
import resource
import statistics
import time

from tests.benchmarks.rig import meter
from tests.benchmarks.rig.job import Job
from tests.benchmarks.rig.sayso import processes_of, serving

DECISIONS = 100
SETTLING_S = 30  # for the first fit of a calibration curve, and the rest of the work that follows decisions


def idle(install, seconds):
    before = meter.cpu_s(processes_of(install))
    time.sleep(seconds)
    used = meter.cpu_s(processes_of(install)) - before
    shares = {name: 100 * each / seconds for name, each in used.items()}
    print(f"Idle, % of a core: {meter.itemized(shares, 2)}. The target is under 2")
    print(f"Idle, MB: {meter.itemized(meter.memory_mb(processes_of(install)), 0)}. The target is under 600")


def token_s(install, tenant):
    cpu_s, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    install.token(tenant, "--agent", "bot")
    return time.monotonic() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_s


def start_s(install):
    install.stop()
    started = time.monotonic()
    install.start()
    return time.monotonic() - started, meter.cpu_s(processes_of(install)).total()


def show(job, samples, target_s):
    wall_s, cpu_s = map(statistics.median, zip(*samples, strict=True))
    print(f"{job}: {wall_s:.2f} s, and {cpu_s:.2f} s of CPU. The target is under {target_s} s")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.footprint", description=__doc__)
    parser.add_argument("--idle", type=int, default=30, metavar="SECONDS")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with serving() as sayso:
        tenants = sayso.enrol("idle", Job())
        tenants.run(DECISIONS)
        time.sleep(SETTLING_S)
        idle(sayso.install, given.idle)
        show("sayso token", [token_s(sayso.install, tenants.accounts[0].slug) for _ in range(given.rounds)], 1)
        show("A warm sayso serve", [start_s(sayso.install) for _ in range(given.rounds)], 6)


if __name__ == "__main__":
    main()
