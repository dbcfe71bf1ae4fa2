"""Takes turns between contestants, and prints what each one's turns cost."""

import statistics
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.benchmarks.rig import meter
from tests.benchmarks.rig.sayso import ROLES, processes_of


@dataclass
class Entry:
    name: str
    run: Callable
    peer: object = None
    rates: list = field(default_factory=list)
    delays_s: list = field(default_factory=list)
    cpu_s: Counter = field(default_factory=Counter)
    commits: int = 0
    memory_mb: Counter = field(default_factory=Counter)

    @property
    def rate(self):
        return statistics.median(self.rates)

    def __str__(self):
        decisions = len(self.delays_s)
        cpu_ms = {name: 1_000 * used / decisions for name, used in self.cpu_s.items() if used}
        return (
            f"{self.name}: {self.rate:.0f} decisions a second ({min(self.rates):.0f} to {max(self.rates):.0f})\n"
            f"    CPU ms a decision: {meter.itemized(cpu_ms, 2)}\n"
            f"    commits a decision: {self.commits / decisions:.2f}\n"
            f"    from proposal to write: {meter.spread(self.delays_s)}\n"
            f"    memory, MB: {meter.itemized(self.memory_mb, 0)}"
        )


class Contest:
    def __init__(self, sayso, peers):
        self.sayso, self.peers = sayso, peers

    def alone(self, peer=None):
        """Stops the others' processes, so that nobody pays for another's polling or leftover work."""
        ours = processes_of(self.sayso.install)
        others = [process for role in ROLES for process in ours[role]] if peer else []
        others += [process for other in self.peers if other is not peer for process in other.processes()[other.name]]
        return meter.frozen(others)

    def turn(self, entry, count):
        with self.alone(entry.peer):
            cpu_s, commits = self._cpu_s(entry), self._commits()
            driver_s = time.process_time()
            seconds, delays_s = entry.run(count)
            entry.cpu_s["driver"] += time.process_time() - driver_s
            entry.cpu_s.update(self._cpu_s(entry) - cpu_s)
            entry.commits += self._commits() - commits
        entry.rates.append(len(delays_s) / seconds)
        entry.delays_s += delays_s
        entry.memory_mb = meter.memory_mb(self._own_processes(entry))

    def _own_processes(self, entry):
        ours = processes_of(self.sayso.install)
        return entry.peer.processes() if entry.peer else {name: ours[name] for name in ours if name != "postgres"}

    def _cpu_s(self, entry):
        shared = {"postgres": processes_of(self.sayso.install)["postgres"]}
        shared |= {"provider": meter.family(self.sayso.shop.pid)}
        return meter.cpu_s(self._own_processes(entry) | shared)

    def _commits(self):
        """Postgres gives an id to each transaction that writes."""
        return int(self.sayso.sql("SELECT pg_snapshot_xmax(pg_current_snapshot())::text")[0][0])
