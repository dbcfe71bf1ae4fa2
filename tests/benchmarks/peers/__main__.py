"""Runs the cases, and holds each against its target."""

import argparse
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from tests.benchmarks.peers import rivals
from tests.benchmarks.peers.contest import Contest, Entry
from tests.benchmarks.rig import meter
from tests.benchmarks.rig.job import Job
from tests.benchmarks.rig.sayso import processes_of, serving

LEAN, BY_STAGE = "lean", "by stage"
APPROVALS, IDLE_S = 100, 0.15


@dataclass(frozen=True)
class Case:
    title: str
    job: Job
    count: int = 2_000
    twice: str = ""  # the style of peer whose best it is to double


CASES = {
    "batch": Case("Unattended, 50 proposals a request", Job(), twice=LEAN),
    "single": Case("Unattended, one proposal a request", Job(batch=1), twice=BY_STAGE),
    "approved": Case("Approved, each read and approved singly", Job(approved=True), 1_000, twice=LEAN),
    "slow": Case("Provider calls of 50 ms each", Job(delay_ms=50), twice=LEAN),
    "hot-target": Case("One target", Job(one_target=True), 200),
    "hot-cap": Case("One standing authorization and one envelope", Job(one_cap=True)),
    "large": Case("200 KB of params", Job(note_bytes=200_000, batch=4), 100),
    "tenants": Case("200 tenants", Job(tenants=200)),
    "many-rules": Case("1,000 rules", Job(rules=1_000)),
}
TARGETS = ["batch", "single", "approved", "slow", "latency", "rules"]
WIDE = ["batch", "hot-target", "hot-cap", "large", "tenants", "many-rules"]


def options():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.peers", description=__doc__)
    names = [*CASES, "latency", "rules", "stored"]
    parser.add_argument("--case", action="append", choices=names, help=f"may be repeated; else {', '.join(TARGETS)}")
    parser.add_argument("--wide", action="store_true", help=f"Sayso alone, on {', '.join(WIDE)}")
    parser.add_argument("--count", type=int, help="decisions in a turn")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each contestant")
    parser.add_argument("--stored", type=int, default=1_000_000, help="decisions that the case `stored` adds")
    parser.add_argument("--no-peers", action="store_true")
    return parser.parse_args()


def our_entry(contest, tenants, count):
    """It warms up with a whole turn, as the peers do in their trials."""
    with contest.alone():
        tenants.run(count)
    return Entry("Sayso", tenants.run)


def their_entries(contest, case, count):
    """The peers have no requests to batch, so `batch` meets the lean ones and `single` those by stage."""
    styles = [LEAN, BY_STAGE] if case.job.approved else [case.twice] if case.twice else []
    for style in styles:
        for peer in contest.peers:
            terms = {"job": case.job, "lean": style == LEAN}
            with contest.alone(peer):
                threads = peer.best_threads(count, **terms)
            name = f"{peer.name}, {style}, {rivals.PROCESSES[peer.name]} processes of {threads} threads"
            yield style, Entry(name, partial(peer.run, threads=threads, **terms), peer)


def race(contest, name, given):
    case = CASES[name]
    count, tenants = given.count or case.count, contest.sayso.enrol(name, case.job)
    ours, theirs = our_entry(contest, tenants, count), list(their_entries(contest, case, count))
    entries = [ours, *(entry for _, entry in theirs)]
    for _ in range(given.rounds):
        for entry in entries:
            contest.turn(entry, count)
    tenants.check()
    print(f"\n## {case.title}", *entries, sep="\n")
    found = f"{case.title}: {ours.rate:.0f} a second"
    if rates := [entry.rate for style, entry in theirs if style == case.twice]:
        found += f", {ours.rate / max(rates):.2f} times the best peer, {case.twice} ({max(rates):.0f}). The target is 2"
    return found


def latency(contest, given):
    tenants = contest.sayso.enrol("latency", Job(approved=True, batch=1))
    with contest.alone():
        tenants.run(5)
        driver = tenants.driver()
        for _ in range(given.count or APPROVALS):
            driver.approve_one(tenants.accounts[0], IDLE_S)
    delays_s = tenants.settle(driver)
    tenants.check()
    return f"From approval to the write, idle: {meter.spread(delays_s)}. The target is a p95 under 25 ms"


def stored(contest, given):
    """The copies go to the tenant that is measured, which is the worst place for them."""
    from tests.benchmarks.history import grow_to

    case = CASES["batch"]
    count, tenants = given.count or case.count, contest.sayso.enrol("stored", case.job)
    before = our_entry(contest, tenants, count)
    after = Entry(f"Sayso, beside {given.stored:,}", tenants.run)
    for _ in range(given.rounds):
        contest.turn(before, count)
    grow_to(given.stored, tenants.accounts[0].id)
    for _ in range(given.rounds):
        contest.turn(after, count)
    tenants.check()
    print("\n## A long history", before, after, sep="\n")
    return f"Beside {given.stored:,} decisions: {after.rate / before.rate:.0%} of the throughput. The target is 80%"


def rules(contest, given):
    from tests.benchmarks.rules import main

    print("\n## Resolving rules")
    with contest.alone():
        main()
    return "Resolving rules: see above. The targets are under 15 µs for 100, and half of cedarpy's time for 1,000"


def main():
    given = options()
    names = given.case or (WIDE if given.wide else TARGETS)
    has_peers = not (given.no_peers or given.wide) and any(CASES[name].twice for name in names if name in CASES)
    python = rivals.install() if has_peers else None
    with serving() as sayso, ExitStack() as stack:
        peers = [stack.enter_context(rivals.running(name, python, sayso)) for name in rivals.PROCESSES if has_peers]
        ours = processes_of(sayso.install)
        print(f"Process ids, for a profiler: worker {ours['worker'][0].pid}, web {ours['web'][-1].pid}")
        contest, others = Contest(sayso, peers), {"latency": latency, "stored": stored, "rules": rules}
        found = [race(contest, name, given) if name in CASES else others[name](contest, given) for name in names]
    print("\n## In short", *(f"{line}." for line in found), sep="\n")
    print("Each decision had one effect at the provider, and each of Sayso's chains verified.")


if __name__ == "__main__":
    main()
