"""Looks, some time after a write, at whether it did what it was for."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from typing import Any

from decisions import rationing
from decisions.batch import Batch, Results
from decisions.learning import Lesson
from decisions.models import Decision
from decisions.stages import record, verify
from decisions.stages.observe import ask_of, read_again
from decisions.timing import backoff
from org.models import Person
from policy.expressions import ANY_NAME, ExpressionError, expression

KEEP_TRYING_FOR = timedelta(days=1)


def check(batch: Batch, decisions: Sequence[Decision]) -> None:
    rationing.count_reads(batch, decisions)
    for decision in decisions:
        sources = verify.paths_after(batch, decision)
        batch.call(decision, partial(read_again, decision.tenant_id, sources, batch.connector(decision)), _judge)


def _judge(batch: Batch, results: Results) -> None:
    expected = verify.expectations(batch, [decision for decision, _ in results])
    for (decision, observation), expectation in zip(results, expected, strict=True):
        if observation.world.unreadable:
            try_again(batch, decision)
            continue
        check, world = expectation.action.definition.outcome, dict(observation.world.records)
        assert check
        values = ask_of(decision).scope(
            amount=decision.amount,
            now=batch.now,
            world=world,
            before=expectation.before,
            after=world,
            result=verify.reply_of(batch, decision),
        )
        try:
            is_good = expression(check.that, ANY_NAME).holds(values)
        except ExpressionError as error:
            label(batch, decision, "unknown", {"error": str(error), "observed": world})
        else:
            label(batch, decision, "positive" if is_good else "negative", {"observed": world})


def try_again(batch: Batch, decision: Decision) -> None:
    decision.deadline = decision.deadline or batch.now + KEEP_TRYING_FOR
    if decision.deadline > batch.now:
        batch.wait(decision, backoff(batch, decision, first_s=30, longest_s=3_600))
    else:
        label(batch, decision, "unknown", {"error": "The provider could not be read for a day."})


def label(batch: Batch, decision: Decision, found: str, private: dict[str, Any], by: Person | None = None) -> None:
    decision.outcome = found
    batch.wait(decision, None)
    batch.note(decision, f"outcome.{found}", by=by)
    batch.addenda.append(record.addendum(decision, "outcome", {"label": found}, private=private))
    if found == "negative":
        batch.lessons.append((decision, Lesson.WENT_WRONG))
