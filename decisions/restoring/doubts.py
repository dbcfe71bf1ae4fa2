"""Looks for the effect of a decision that was unclaimed at the backup. Only a person settles it, whatever is found."""

from collections.abc import Sequence
from functools import partial

from connectors.interface import Found, Outcome
from decisions import rationing
from decisions.batch import Batch, Results
from decisions.models import Decision, Escalation
from decisions.stages import reconcile
from decisions.stages.observe import ask_of
from decisions.states import Block, State
from policy.effects import Expectation

IN_DOUBT = "Sayso was restored from a backup, and this may have gone out after that was made. Do not repeat it."
SEEN = "seen_after_restore"  # in a decision's `verification`


def has_no_live_attempt(batch: Batch, decision: Decision) -> bool:
    return all(attempt.outcome == Outcome.NOT_APPLIED for attempt in batch.attempts.of(decision))


def reconcile_or_look(batch: Batch, decisions: Sequence[Decision]) -> None:
    doubted = [each for each in decisions if Block.RESTORED in each.blocked_by and has_no_live_attempt(batch, each)]
    reconcile.begin(batch, [each for each in decisions if each not in doubted])
    readable = [each for each in doubted if each.precheck_id and batch.action(each).definition.write]
    rationing.count_reads(batch, readable)
    for decision in doubted:
        if decision not in readable:
            _ask_a_person(batch, decision, "Sayso has no way to look for it.")
            continue
        expectation, sources = _expectation(batch, decision), batch.shown_precheck(decision).sources
        path = expectation.action.lookup_path(expectation.ask.scope(world=expectation.before, amount=decision.amount))
        look = partial(reconcile.look_for, decision.tenant_id, batch.connector(decision), path, sources)
        batch.call(decision, look, _judge)


def _expectation(batch: Batch, decision: Decision) -> Expectation:
    return Expectation(batch.action(decision), ask_of(decision), decision.amount, batch.records(decision), batch.now)


def _judge(batch: Batch, results: Results) -> None:
    for decision, look in results:
        world, expectation = look.observation.world, _expectation(batch, decision)
        if isinstance(look.lookup, Found):
            decision.verification, found = {SEEN: True}, "The provider has a record of this write."
        elif world.unreadable:
            found = world.unreadable
        elif expectation.shows_in(dict(world.records)) and not expectation.already_true:
            decision.verification, found = {SEEN: True}, "The expected change is there."
        elif dict(world.records) != expectation.before:
            found = "Its records have changed since, though not just as it would have changed them."
        else:
            found = "The provider shows no sign of it, which does not prove that it never went out."
        _ask_a_person(batch, decision, found)


def _ask_a_person(batch: Batch, decision: Decision, found: str) -> None:
    batch.move(decision, State.FAILED_SAFE, IN_DOUBT, found)
    batch.escalate(decision, Escalation.Kind.IN_DOUBT, found)
