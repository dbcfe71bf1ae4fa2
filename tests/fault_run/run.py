"""One run, from an empty database to its report."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from tests.fault_run import judge, workload
from tests.fault_run.api import Api
from tests.fault_run.cluster import Cluster
from tests.fault_run.commands import Commands
from tests.fault_run.draining import drain
from tests.fault_run.echo import Echo
from tests.fault_run.provider import Provider
from tests.fault_run.storm import Storm
from tests.fault_run.tenant import tenant_file
from tests.fault_run.traffic import Traffic
from tests.support.install import until

SUCCESSES_TO_RUN_ALONE = 3
STARTS_WITHIN_S = 300
STILL_FOR_S = 90  # longer than any lease or wait in the run


@dataclass
class Report:
    counts: dict[str, Counter]
    problems: dict[str, list[str]]


def run(folder, count, seed, *, is_short=False, is_calm=False, without=None):
    random = Random(seed)
    jobs, trainees = workload.jobs(count, random), _trainees()
    caps = workload.caps(jobs)
    cluster = Cluster(folder, is_short=is_short, without=without)
    with Provider() as provider, cluster, _repeating(cluster.revive, pause_s=0.1):
        commands, api, echo = Commands(cluster), Api(cluster.ports), Echo(cluster.redis)
        if is_short:
            commands.migrate()
        cluster.start_roles()
        until(lambda: cluster.crashes or all(map(api.is_healthy, api.ports)), STARTS_WITHIN_S)
        assert not cluster.crashes, cluster.crashes
        commands.apply(tenant_file(provider.url, caps))
        with Traffic(api, provider, *commands.tokens()) as traffic, _repeating(traffic.review), _repeating(echo.step):
            traffic.send(trainees)
            _settle(traffic, commands)
            storm = Storm(cluster, traffic, provider, random)
            storm.rage(jobs, storm.plan(count, is_short=is_short, is_calm=is_calm))
            commands.apply(tenant_file(provider.url, caps, keeps_time=False))
            _settle(traffic, commands)
            until(lambda: all(map(api.is_healthy, api.ports)), STARTS_WITHIN_S)
            undrained = list(drain(cluster, api, traffic, provider))
        decisions, on_attention = traffic.decisions(), api.on_attention(commands.owners_cookie())
        verifies, receipts = commands.export()
    ours = (traffic.jobs, caps, traffic.acknowledged, traffic.approved_at, provider.effects)
    evidence = judge.Evidence(*ours, decisions, on_attention, receipts, verifies)
    counts = {
        "Faults": storm.struck + Counter({"tasks delivered twice": len(echo.doubled)}),
        "Requests sent again": api.setbacks,
        "At the providers": provider.tally,
        **_counts(evidence),
    }
    crashes = cluster.crashes + cluster.web_crashes(storm.kills_in_the_web) + storm.problems
    of_processes = {"Processes that crashed or stalled": crashes, "Not drained": undrained}
    return Report(counts, judge.verdict(evidence) | of_processes)


def _trainees():
    """A person approves the first few of each action, after which a rule lets it run alone."""
    turns = range(SUCCESSES_TO_RUN_ALONE)
    return [workload.credit(f"first-{provider}-{n}", provider) for provider in workload.PROVIDERS for n in turns]


def _settle(traffic, commands):
    """Waits until nothing is left for Sayso to do, or nothing has moved for a long time."""
    traffic.wait_until_sent()
    before, moved_at = None, time.monotonic()
    while left := _left_to_do(traffic, commands):
        if left != before:
            before, moved_at = left, time.monotonic()
        elif time.monotonic() - moved_at > STILL_FOR_S:
            return
        time.sleep(1)


def _left_to_do(traffic, commands):
    """One agent's runs take turns, so events may still be in line when no decision is."""
    events = sum(job.kind == workload.Kind.BY_EVENT for job in traffic.jobs.values())
    in_line = set(range(commands.count_proposed_on_events(), events))
    return in_line or {(each["id"], each["state"]) for each in judge.unsettled(traffic.decisions("closed=false"))}


def _counts(evidence):
    applied = {effect.params["ref"] for effect in evidence.effects}
    stopped = [judge.ref_of(each) for each in evidence.decisions if each["state"] == "failed_safe"]
    return {
        "Proposed": Counter(job.kind.replace("_", " ") for job in evidence.jobs.values()),
        "Effects, by authority": Counter(str(judge.authority_of(each, evidence)) for each in evidence.effects),
        "Decisions": Counter(each["state"] for each in evidence.decisions),
        "Left for a person": Counter(
            f"{evidence.jobs[ref].provider}, {'applied' if ref in applied else 'not applied'}" for ref in stopped
        ),
        "Receipts": Counter(each["kind"] for each in evidence.receipts),
    }


@contextmanager
def _repeating(step, pause_s=0):
    """On a thread of its own. What it raises is raised on leaving."""
    is_over = threading.Event()

    def repeat():
        while not is_over.wait(pause_s):
            step()

    with ThreadPoolExecutor(1) as thread:
        repeating = thread.submit(repeat)
        try:
            yield
        finally:
            is_over.set()
            repeating.result()
