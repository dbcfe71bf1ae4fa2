"""Plays the agent and the reviewer, and keeps its own record of what they were told and what they said."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from tests.fault_run.tenant import SLUG, TICK
from tests.fault_run.workload import Kind, credit
from tests.support.signing import signed

LANES = 8
BATCH = 10


def proposal(job):
    said = {"intent": "Make up for the delay.", "self_confidence": 0.9, "what_would_make_me_wrong": "It came on time."}
    return {"action": job.action, "params": job.params, **said}


class Traffic:
    def __init__(self, api, provider, agent_token, owner_token):
        self._api, self._provider, self.agent_token, self._owner_token = api, provider, agent_token, owner_token
        self.jobs = {}  # by ref
        self.acknowledged = defaultdict(set)  # the ids given for each ref. An event is given none
        self.approved_at = {}  # time.monotonic() just before the first approval left, by ref
        self._lanes, self._reviewers = ThreadPoolExecutor(LANES), ThreadPoolExecutor(LANES)
        self._sending = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._lanes.shutdown(wait=False, cancel_futures=True)

    def expect(self, job):
        self.jobs[job.ref] = job
        self._provider.mishaps[job.ref] = job.mishap

    def send(self, jobs):
        """Returns at once. Every other job goes alone, and the rest in batches."""
        for job in jobs:
            self.expect(job)
        alone = [job for n, job in enumerate(jobs) if n % 2 or job.is_sent_twice or job.kind == Kind.BY_EVENT]
        together = [job for job in jobs if job not in alone]
        for start in range(0, len(together), BATCH):
            self._sending.append(self._lanes.submit(self._propose_together, together[start : start + BATCH]))
        for job in alone:
            step = self._announce if job.kind == Kind.BY_EVENT else self._propose
            self._sending += [self._lanes.submit(step, job) for _ in range(1 + job.is_sent_twice)]

    def wait_until_sent(self):
        while self._sending:
            self._sending.pop().result()

    def _propose(self, job):
        decision = self._api.call(self.agent_token, "POST", "/decisions", proposal(job), key=job.ref)
        self.acknowledged[job.ref].add(decision["id"])

    def _propose_together(self, jobs):
        body = {"proposals": [proposal(job) | {"key": job.ref} for job in jobs]}
        results = self._api.call(self.agent_token, "POST", "/decisions/batch", body)["results"]
        for job, decision in zip(jobs, results, strict=True):
            self.acknowledged[job.ref].add(decision["id"])

    def _announce(self, job):
        body, headers = signed(job.provider, job.params, event_id=job.ref)
        reply = self._api.request("POST", f"/events/{SLUG}/keyed", body=body, headers=headers)
        assert reply.status == 200, reply.data
        self.acknowledged.setdefault(job.ref, set())

    def decision(self, job):
        """Of a job that the agent has proposed."""
        self.wait_until_sent()
        [decision_id] = self.acknowledged[job.ref]
        return self._api.call(self.agent_token, "GET", f"/decisions/{decision_id}")

    def decisions(self, query=""):
        found = list(self._api.decisions(self._owner_token, query))
        for ref in (each["params"]["ref"] for each in found):
            if ref.startswith(TICK):
                self.jobs.setdefault(ref, credit(ref, "keyless", Kind.BY_CADENCE))
        return found

    def review(self):
        """Answers what is at the gate now."""
        waiting = self.decisions("state=awaiting_human")
        twice = [each for each in waiting for _ in range(1 + self.jobs[each["params"]["ref"]].is_sent_twice)]
        if not list(self._reviewers.map(self._answer, twice)):
            time.sleep(0.3)

    def _answer(self, decision):
        job, path = self.jobs[decision["params"]["ref"]], f"/decisions/{decision['id']}"
        if job.is_taken_back_at_a_gate:
            self._api.call(self.agent_token, "POST", f"{path}/withdraw", {"reason": "Too much."}, statuses=(200, 409))
            return
        answer = {"response": "approve", "digest": self._api.call(self._owner_token, "GET", path)["digest"]}
        if job.kind in (Kind.REJECTED, Kind.DENIED):
            answer |= {"response": "reject", "reason": "It came on time."}
        else:
            self.approved_at.setdefault(job.ref, time.monotonic())
        self._api.call(self._owner_token, "POST", f"{path}/responses", answer, statuses=(200, 409))
