"""Verify: reads the world back. Unknown is never success (I5)."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from connectors.interface import Outcome
from decisions import rationing, sequels
from decisions.batch import Batch, Results
from decisions.calls import Call
from decisions.connections import Watched
from decisions.models import Attempt, Decision
from decisions.stages import compensate, group
from decisions.stages.observe import Observation, Sources, ask_of, read_again
from decisions.states import Finding, State
from decisions.timing import backoff
from policy.effects import Expectation
from policy.expressions import ExpressionError, Scope
from policy.paths import of_a_read_back, path_template

FEWEST_RETRIES = 3


def first_live_attempt(batch: Batch, decision: Decision) -> Attempt:
    """The earliest that may have had an effect. Its `before` is what the world is compared with."""
    attempts = batch.attempts.of(decision)
    return next((each for each in attempts if each.outcome != Outcome.NOT_APPLIED), attempts[-1])


def expectations(batch: Batch, decisions: Sequence[Decision]) -> list[Expectation]:
    befores = [first_live_attempt(batch, decision).before for decision in decisions]
    snapshots = batch.snapshots(befores)
    return [
        Expectation(batch.action(decision), ask_of(decision), decision.amount, snapshots.records(before), batch.now)
        for decision, before in zip(decisions, befores, strict=True)
    ]


def start(batch: Batch, decisions: Sequence[Decision]) -> None:
    """The provider has the write. It is never sent again from here on."""
    readable = []
    for decision in decisions:
        if _is_readable(batch, decision):
            deadline = batch.now + Watched.for_action(batch.book(decision), batch.action(decision)).verify_timeout
            batch.move(decision, State.VERIFYING, "Reading back to confirm it.", deadline=deadline)
            readable.append(decision)
        else:
            _succeed(batch, decision, {})
    _read(batch, [decision for decision in readable if not batch.await_following(decision)])


def _is_readable(batch: Batch, decision: Decision) -> bool:
    definition = batch.action(decision).definition
    watches = definition.reads and definition.may_change is not None
    return bool(definition.expect or decision.proposal.get("expected_effect") or watches)


def straight_after(batch: Batch, decision: Decision) -> Call | None:
    """The first read-back, if its paths don't depend on the write's reply. One commit may then record both."""
    if _is_readable(batch, decision) and not batch.action(decision).definition.read_back:
        return batch.following(decision, _reader(batch, decision), _judge)
    return None


def read_back(batch: Batch, decisions: Sequence[Decision]) -> None:
    """Reads again. The claim reserved quota for the first read only."""
    groups = [each for each in decisions if batch.action(each).definition.each]
    singles = [each for each in decisions if not batch.action(each).definition.each]
    if groups:
        group.follow(batch, groups)
    rationing.count_reads(batch, singles)
    _read(batch, singles)


def _read(batch: Batch, decisions: Sequence[Decision]) -> None:
    for decision in decisions:
        batch.call(decision, _reader(batch, decision), _judge)


def _reader(batch: Batch, decision: Decision) -> Callable[[], Observation]:
    return partial(read_again, decision.tenant_id, paths_after(batch, decision), batch.connector(decision))


def paths_after(batch: Batch, decision: Decision) -> Sources:
    """What was read before the write, and what only its reply leads to. A path that it can't fill is left out."""
    paths = dict(first_live_attempt(batch, decision).before)
    if later := batch.action(decision).definition.read_back:
        values = _after_write(batch, decision, {})
        for name, template in later.items():
            with suppress(ExpressionError):
                paths[name] = {"path": path_template(template, of_a_read_back).render(values)}
    return paths


def _after_write(batch: Batch, decision: Decision, after: dict[str, Any]) -> Scope:
    [expectation] = expectations(batch, [decision])
    return expectation.scope(after, reply_of(batch, decision))


def _judge(batch: Batch, results: Results) -> None:
    expected = expectations(batch, [decision for decision, _ in results])
    for (decision, observation), expectation in zip(results, expected, strict=True):
        assert decision.deadline
        is_last_read = observation.started_at >= decision.deadline
        after, reply = dict(observation.world.records), reply_of(batch, decision)
        if unreadable := observation.world.unreadable:
            if is_last_read and decision.polls >= FEWEST_RETRIES:
                _conclude(batch, decision, Finding.UNKNOWN, observation, expectation, [unreadable])
                compensate.repair_blind(batch, decision, expectation, reply)
                continue
        elif unmet := expectation.unmet(after, reply):
            if is_last_read:
                _conclude(batch, decision, Finding.MISMATCH, observation, expectation, unmet)
                compensate.escalate(batch, decision, "The provider accepted it, but the result differs.")
                continue
        elif side_effects := expectation.side_effects(after):
            surprises = [f"{'.'.join(change.path)} changed unexpectedly" for change in side_effects[:20]]
            _conclude(batch, decision, Finding.MISMATCH, observation, expectation, surprises)
            compensate.repair(
                batch, decision, expectation.scope(after, reply), "It worked, and changed something else too."
            )
            continue
        else:
            proved = Finding.VERIFIED if expectation.action.definition.expect else None
            _conclude(batch, decision, proved, observation, expectation, [])
            _succeed(batch, decision, after)
            continue
        due = backoff(batch, decision, first_s=0.25, longest_s=10)
        batch.wait(decision, max(due, observation.retry_at or due))


def reply_of(batch: Batch, decision: Decision) -> Any:
    accepted = [each for each in batch.attempts.of(decision) if each.outcome in (Outcome.APPLIED, Outcome.PENDING)]
    return accepted[-1].reply if accepted else decision.verification.get("looked_up")


def _conclude(
    batch: Batch,
    decision: Decision,
    finding: Finding | None,
    observation: Observation,
    expectation: Expectation,
    problems: list[str],
) -> None:
    for snapshot in observation.snapshots(decision.tenant_id):
        batch.insert(snapshot)
    changes = [] if observation.world.unreadable else expectation.changes(dict(observation.world.records))
    is_ours = not first_live_attempt(batch, decision).already_true and decision.verification.get("is_ours", True)
    decision.finding = finding or ""
    decision.verification |= {
        "checked_at": batch.now.isoformat(),
        "sources": observation.sources,
        "changes": [change.as_json() for change in changes],
        "problems": problems,
        "is_ours": is_ours,
    }


def _succeed(batch: Batch, decision: Decision, after: dict[str, Any]) -> None:
    action = batch.action(decision)
    if action.definition.then and not first_live_attempt(batch, decision).skipped:
        sequels.follow_up(batch, decision, _after_write(batch, decision, after))
    outcome_due = None
    if action.definition.outcome:
        outcome_due = expectations(batch, [decision])[0].outcome_due(after, reply_of(batch, decision))
    if decision.finding != Finding.VERIFIED:
        decision.finding = ""
        batch.move(
            decision, State.ACKNOWLEDGED, "The provider accepted it, and offers no way to confirm it.", due=outcome_due
        )
        return
    window = timedelta(seconds=decision.route["window_s"])
    if window and not action.holds_before and decision.verification["is_ours"] and not decision.parent_id:
        decision.undo_until = batch.now + window
    skipped = first_live_attempt(batch, decision).skipped
    said = "It was already so, and nothing was sent." if skipped else "Done and confirmed."
    batch.move(decision, State.VERIFIED, said, due=outcome_due)
