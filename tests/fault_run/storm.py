"""The faults. Each strikes while its own share of the jobs is on its way."""

import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial

import psutil

from decisions import faults
from tests.benchmarks.rig.meter import family
from tests.fault_run import clocks
from tests.fault_run.cluster import SKEW_S
from tests.fault_run.tenant import TIMEOUT_S
from tests.fault_run.traps import HOLDING_THE_CHAIN, Trap
from tests.fault_run.workload import MIX, credit
from tests.support.install import until

IN_THE_WEB = ("propose.looked", "respond.checked")
PAST_A_LEASE_S = TIMEOUT_S + 20 + 3
WRONG_CLOCK_FOR_S = 6
PATIENCE_S = 120
DAY_S = 24 * 3600


class Storm:
    def __init__(self, cluster, traffic, provider, random):
        self._cluster, self._traffic, self._provider, self._random = cluster, traffic, provider, random
        self.struck, self.problems = Counter(), []
        self._pauses = []

    def plan(self, job_count, *, is_short, is_calm):
        """Each fault with its name, once for each round. The short form has one round of the main ones."""
        if is_calm:
            return [("none but the providers'", self._traffic.send)]
        pause = ("paused past its lease at send.before", partial(self._pause_at, "send.before"))
        main = [(f"killed at {point}", partial(self._kill_at, point)) for point in faults.POINTS] + [
            ("worker killed at random", partial(self._kill_any, "worker")),
            ("Postgres crashed", partial(self._amid, self._cluster.crash_postgres)),
            ("Redis flushed", partial(self._amid, self._cluster.redis.flushall)),
            ("Redis killed", partial(self._amid, self._cluster.crash_redis)),
        ]
        if is_short:
            return [pause, *self._random.sample(main, len(main))]
        others = [
            pause,
            ("paused past its lease at send.after", partial(self._pause_at, "send.after")),
            ("frozen while it holds the chain", self._freeze_with_locks),
            ("web killed at random", partial(self._kill_any, "web")),
            ("scheduler killed at random", partial(self._kill_any, "scheduler")),
            ("worker sent SIGTERM", partial(self._amid, self._stop_a_worker)),
            ("clock two days ahead", partial(self._set_the_clock, 2 * DAY_S)),
            ("clock two days behind", partial(self._set_the_clock, -2 * DAY_S)),
        ]
        each_round = main + others
        rounds = max(job_count // 2_000, 1)
        return [fault for _ in range(rounds) for fault in self._random.sample(each_round, len(each_round))]

    def rage(self, jobs, plan):
        assert len(jobs) >= len(plan) * len(MIX), f"These faults take {len(plan) * len(MIX)} decisions or more."
        for number, (name, strike) in enumerate(plan):
            strike(jobs[number * len(jobs) // len(plan) : (number + 1) * len(jobs) // len(plan)])
            self.struck[name] += 1
            print(f"{number + 1} of {len(plan)}: {name}", flush=True)
        self._traffic.wait_until_sent()
        for pause in self._pauses:
            pause.join()

    @property
    def kills_in_the_web(self):
        return sum(self.struck[f"killed at {point}"] for point in IN_THE_WEB)

    def _trap(self, point, sent, jobs):
        """Returns the process that it caught."""
        trap = Trap(self._cluster.traps, "web" if point in IN_THE_WEB else "worker", point, sent)
        self._traffic.send(jobs)
        return until(trap.victim, PATIENCE_S)

    def _kill_at(self, point, jobs):
        self._trap(point, signal.SIGKILL, jobs)

    def _pause_at(self, point, jobs):
        """The storm goes on meanwhile."""
        for earlier in self._pauses:
            earlier.join()
        paused = psutil.Process(self._trap(point, signal.SIGSTOP, jobs))
        self._pauses.append(threading.Timer(PAST_A_LEASE_S, _resume, [paused]))
        self._pauses[-1].start()

    def _freeze_with_locks(self, jobs):
        """To Postgres it is a machine that has dropped off the network. It stays so until the others get past it."""
        frozen = psutil.Process(self._trap(HOLDING_THE_CHAIN, signal.SIGSTOP, jobs))
        canaries = [credit(f"canary-{len(self._traffic.jobs)}-{n}", "keyed") for n in range(3)]
        self._traffic.send(canaries)
        deadline = time.monotonic() + PATIENCE_S
        while not any(self._traffic.decision(each)["closed"] for each in canaries):
            if time.monotonic() > deadline:
                self.problems.append("A frozen worker held up the others.")
                break
            time.sleep(1)
        time.sleep(max(deadline - PATIENCE_S + PAST_A_LEASE_S - time.monotonic(), 0))
        _resume(frozen)

    def _amid(self, strike, jobs):
        """Once writes are flowing, and as more proposals arrive."""
        effects = len(self._provider.effects)
        self._traffic.send(jobs[: -len(jobs) // 4])
        until(lambda: len(self._provider.effects) > effects, PATIENCE_S)
        self._traffic.send(jobs[-len(jobs) // 4 :])
        time.sleep(self._random.uniform(0, 0.05))
        strike()

    def _kill_any(self, role, jobs):
        self._amid(lambda: self._cluster.kill(self._any_awake(role)), jobs)

    def _stop_a_worker(self):
        self._any_awake("worker").process.terminate()

    def _any_awake(self, role):
        return self._random.choice(until(lambda: [each for each in self._cluster.of_role(role) if _is_awake(each)]))

    def _set_the_clock(self, ahead_s, jobs):
        self._amid(partial(clocks.set_ahead, self._cluster.clock, ahead_s), jobs)
        time.sleep(WRONG_CLOCK_FOR_S)
        clocks.set_ahead(self._cluster.clock, SKEW_S)


def _is_awake(child):
    with suppress(psutil.NoSuchProcess):
        return not {psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE} & {each.status() for each in family(child.process.pid)}


def _resume(process):
    with suppress(psutil.NoSuchProcess):  # a helper goes with its worker
        process.resume()
