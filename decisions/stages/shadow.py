"""Practice runs: the whole pre-check, nothing sent, and later a look at whether a person did the same."""

from collections.abc import Sequence
from functools import partial
from uuid import UUID

from decisions import rationing, remit
from decisions.batch import Batch, Results
from decisions.learning import Lesson
from decisions.models import Decision
from decisions.refusals import NotAllowed, TooLate
from decisions.snapshots import Snapshots
from decisions.stages import outcome, record
from decisions.stages.observe import ask_of, read_again
from decisions.stages.precheck import Checked
from decisions.states import State
from decisions.transactions import on_request
from org.models import Person
from policy.effects import USUAL_HORIZON, Expectation
from policy.rulebook import Rulebook


def close(batch: Batch, checked: Checked) -> None:
    decision, action = checked.decision, batch.action(checked.decision)
    definition, before = action.definition, dict(checked.observation.world.records)
    # What was already so, or can't be read, shows nothing of what people did. They can still say.
    expectation = Expectation(action, checked.ask, decision.amount, before, batch.now)
    can_tell = definition.expect and not (definition.read_back or expectation.already_true)
    due = expectation.outcome_due(before, None) or batch.now + USUAL_HORIZON
    batch.move(decision, State.SHADOWED, *checked.result.reasons, due=due if can_tell else None)


def compare(batch: Batch, decisions: Sequence[Decision]) -> None:
    rationing.count_reads(batch, decisions)
    for decision in decisions:
        sources = batch.prechecks.of(decision)[-1].sources
        batch.call(decision, partial(read_again, decision.tenant_id, sources, batch.connector(decision)), _judge)


def _judge(batch: Batch, results: Results) -> None:
    snapshots = Snapshots(batch.prechecks.of(decision)[-1].sources for decision, _ in results)
    for decision, observation in results:
        if observation.world.unreadable:
            outcome.try_again(batch, decision)
            continue
        action, after = batch.action(decision), dict(observation.world.records)
        before = snapshots.records(batch.prechecks.of(decision)[-1].sources)
        scope = action.definition.may_change
        expectation = Expectation(action, ask_of(decision), decision.amount, before, batch.now)
        changes = [each for each in expectation.changes(after) if scope is None or any(map(each.is_under, scope))]
        if expectation.shows_in(after):
            _conclude(batch, decision, "agree", None)
        else:
            _conclude(batch, decision, "disagree" if changes else "no_human_action", None)


def may_mark(person: Person, decision: Decision, book: Rulebook) -> bool:
    return remit.reviews(person, decision, book) and not remit.is_about(person, decision)


def mark(person: Person, decision_id: UUID, *, agrees: bool) -> None:
    """A reviewer says whether they would have done the same."""
    with on_request(decision_id) as (batch, decision):
        if not may_mark(person, decision, batch.book(decision)):
            raise NotAllowed("Only someone who could have approved this may say.")
        if decision.state != State.SHADOWED or decision.outcome:
            raise TooLate("This is not a practice run that waits to be compared.")
        _conclude(batch, decision, "agree" if agrees else "disagree", person)


def _conclude(batch: Batch, decision: Decision, agreement: str, person: Person | None) -> None:
    decision.outcome = agreement
    batch.wait(decision, None)
    batch.note(decision, f"shadow.{agreement}", by=person)
    batch.lessons.append((decision, Lesson.AGREED if agreement == "agree" else Lesson.DISAGREED))
    facts = {"shadow_agreement": agreement, "person": person and str(person.id)}
    batch.addenda.append(record.addendum(decision, "shadow_agreement", facts, private={}))
