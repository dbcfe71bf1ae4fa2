"""A run whose agent has a model: asks it, stores what it said, and then proposes that."""

from functools import partial
from typing import Any

from decisions.models import Pursuit, Run, StepTaken
from decisions.runs import pursuing, stamps
from decisions.runs.thinking import Malformed, Postponed, Thought, deny, think
from decisions.runs.turn import Turn
from policy.routines.language import Values, evaluate
from policy.routines.observing import LONGEST_SUBJECT, storable

MOST_PAID_IN_VAIN = 5


def consult(turn: Turn) -> None:
    run, thinking, signals = turn.run, turn.memory.routine.model, signals_of(turn.run)
    assert thinking
    situation = {"trigger": run.trigger, "now": turn.now.isoformat(), "world": turn.memory.values["world"]}
    situation |= {"signals": signals, "function_outputs": run.findings["function_outputs"]}
    about = {signal["about"] for signal in signals} or {run.asked_by.email if run.asked_by else ""}
    _case(turn.memory.routine.case, turn.memory.values, signals)  # a fault here should cost no call
    ask = partial(think, run.agent, turn.book, thinking, situation, run_id=str(run.id), is_urgent=run.urgent)
    turn.send(partial(ask, subject=about.pop() if len(about) == 1 else ""), _store)


def signals_of(run: Run) -> list[dict[str, Any]]:
    return list(run.signals.order_by("id").values_list("signal", flat=True))


def _store(turn: Turn, answer: Thought | Postponed) -> None:
    if isinstance(answer, Postponed):
        turn.run.setbacks += answer.was_paid_for
        if turn.run.setbacks < MOST_PAID_IN_VAIN:
            turn.wait(answer.until, answer.reason)
        else:
            turn.fail(f"Its model was asked {MOST_PAID_IN_VAIN} times, and never got to an answer. {answer.reason}")
        return
    turn.run.thought = answer.model_dump(mode="json")
    if answer.proposals or answer.malformed:
        Pursuit.objects.create(run=turn.run)
        turn.go_on(Run.State.ACTING)
    else:
        turn.close(Run.State.NO_ACTION, answer.summary or "The model proposed nothing.")


def proposals_of(run: Run, case: str | None, values: Values) -> list[dict[str, Any]]:
    named = _case(case, values, signals_of(run))
    return [proposal | {"case": named} for proposal in Thought.model_validate(run.thought).proposals]


def _case(case: str | None, values: Values, signals: list[dict[str, Any]]) -> str:
    if case:
        return storable(evaluate(case, values, str))[:LONGEST_SUBJECT]
    return signals[0]["subject"] if len(signals) == 1 else ""


def pursue(turn: Turn, pursuit: Pursuit) -> None:
    run, signals = turn.run, signals_of(turn.run)
    said: list[dict[str, Any] | Malformed] = [
        *proposals_of(run, turn.memory.routine.case, turn.memory.values),
        *Thought.model_validate(run.thought).malformed,
    ]
    for each in said[pursuit.step :]:
        step = StepTaken(pursuit=pursuit, candidate=0, step=pursuit.step, at=turn.now, proposal=each)
        if isinstance(each, dict):
            pursuing.submit(turn, step, signals)
        else:
            step.proposal = {"problem": each.reason}
            step.decision = deny(run.agent, pursuing.key_of(step), each, **stamps.stamped(run, {}, signals))
        step.save(force_insert=True)
        pursuit.step += 1
    steps = list(pursuit.steps.select_related("decision"))
    if not any(step.awaited for step in steps):
        is_whole = all(step.succeeded for step in steps)
        pursuit.outcome = Pursuit.Outcome.SUCCEEDED if is_whole else Pursuit.Outcome.FAILED
