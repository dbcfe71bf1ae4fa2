"""The verdict. What happened is taken from the provider's log, and what Sayso says is checked against that."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tests.fault_run.workload import ALLOWED_BY_RULE, Kind

REFUSED = {Kind.REJECTED: "rejected", Kind.DENIED: "denied"}
HAD_NO_EFFECT = ("failed", "rejected", "denied", "withdrawn", "expired")


@dataclass
class Evidence:
    # The run's own records.
    jobs: dict
    caps: dict
    acknowledged: dict
    approved_at: dict
    effects: list
    # What Sayso shows.
    decisions: list
    on_attention: set
    receipts: list
    export_verifies: bool


def ref_of(decision):
    return decision["params"]["ref"]


def effects_twice(evidence):
    counts = Counter(effect.params["ref"] for effect in evidence.effects)
    return [f"{ref} took effect {count} times" for ref, count in counts.items() if count > 1]


def authority_of(effect, evidence):
    """As the agent and the reviewer know it. None if there was none."""
    job = evidence.jobs.get(effect.params["ref"])
    if job is None or (effect.provider, effect.params) != (job.provider, job.params):
        return None
    if evidence.approved_at.get(job.ref, effect.at) < effect.at:
        return "an approval"
    return "a rule" if job.kind in ALLOWED_BY_RULE else "a cap" if job.kind == Kind.CAPPED else None


def effects_without_authority(evidence):
    spent, found = Counter(), []
    for effect in evidence.effects:
        if (authority := authority_of(effect, evidence)) is None:
            found.append(f"nobody allowed {effect.params}")
        elif authority == "a cap":
            spent[effect.params["fund"]] += effect.params["cents"]
    over = {fund: cents - evidence.caps[fund] for fund, cents in spent.items()}
    return found + [f"fund {fund} is {cents} over its cap" for fund, cents in over.items() if cents > 0]


def proposals_lost_or_doubled(evidence):
    stored = defaultdict(set, {ref: set() for ref in evidence.acknowledged})
    for decision in evidence.decisions:
        stored[ref_of(decision)].add(decision["id"])
    return [
        f"{ref} was acknowledged as {sorted(evidence.acknowledged.get(ref, ()))} and is stored as {sorted(ids)}"
        for ref, ids in stored.items()
        if len(ids) != 1 or not ids.issuperset(evidence.acknowledged.get(ref, ()))
    ]


def unsettled(decisions):
    """Those that Sayso has yet to move. One in line for a target that is kept for a person has to wait for them."""
    kept = {each["params"]["order"] for each in decisions if each["state"] == "failed_safe"}
    return [
        each
        for each in decisions
        if not (each["closed"] or (each["state"] in ("failed_safe", "ready") and each["params"]["order"] in kept))
    ]


def open_and_not_on_attention(evidence):
    stopped = [each for each in evidence.decisions if each["state"] == "failed_safe"]
    unlisted = [each for each in stopped if each["id"] not in evidence.on_attention]
    return [f"{ref_of(each)} is {each['state']}" for each in unsettled(evidence.decisions) + unlisted]


def endings_that_the_log_contradicts(evidence):
    applied = {effect.params["ref"] for effect in evidence.effects}
    return [
        f"{ref_of(each)} is {each['state']}, and {'took' if ref_of(each) in applied else 'had no'} effect"
        for each in evidence.decisions
        if each["state"] in (HAD_NO_EFFECT if ref_of(each) in applied else ("verified",))
    ]


def work_dropped(evidence):
    """Doing nothing would pass every other check. A write may fail, but only its agent or reviewer calls one off."""
    return [
        f"{ref_of(each)} is {each['state']}: {' '.join(each['reasons'])}"
        for each in evidence.decisions
        if each["closed"] and each["state"] not in _endings_of(evidence.jobs[ref_of(each)])
    ]


def _endings_of(job):
    if job.kind in REFUSED:
        return [REFUSED[job.kind]]
    return ["verified", "failed", *(["withdrawn"] if job.is_taken_back_at_a_gate else [])]


def breaks_in_the_chain(evidence):
    sealed = Counter((each["decision_id"], each["state"]) for each in evidence.receipts if each["kind"] == "decision")
    closed = Counter((each["id"], each["state"]) for each in evidence.decisions if each["closed"])
    found = [] if evidence.export_verifies else ["the export does not verify"]
    found += [f"{key} is {state} with no such receipt" for key, state in closed - sealed]
    return found + [f"{key} has a receipt too many, as {state}" for key, state in sealed - closed]


CHECKS = {
    "Effects twice": effects_twice,
    "Effects without authority": effects_without_authority,
    "Proposals lost or doubled": proposals_lost_or_doubled,
    "Open and not on /attention": open_and_not_on_attention,
    "Endings that the log contradicts": endings_that_the_log_contradicts,
    "Work dropped": work_dropped,
    "Breaks in the chain": breaks_in_the_chain,
}


def verdict(evidence):
    return {name: check(evidence) for name, check in CHECKS.items()}
