"""Works a run out again from what it stored, with no network (I7)."""

from collections.abc import Iterator

from decisions.models import Run, StepTaken
from decisions.runs import consulting, pursuing, signalling
from decisions.runs.memory import Memory
from policy.expressions import ExpressionError
from policy.routines.observing import derive
from policy.routines.steps import candidates_of, proposal_of


def is_replayable(run: Run) -> bool:
    return "signals_hash" in run.findings and not run.struck_at


def differences(run: Run) -> list[str]:
    try:
        return list(_differences(run, Memory(run)))
    except ExpressionError as error:
        return [f"An expression could not be worked out: {error}."]


def _differences(run: Run, memory: Memory) -> Iterator[str]:
    routine, values = memory.routine, memory.values
    if signalling.hash_of(derive(routine, values).signals) != run.findings["signals_hash"]:
        yield "The signals differ."
    said = consulting.proposals_of(run, routine.case, values) if run.thought else []
    for step in StepTaken.objects.filter(pursuit__run=run).select_related("pursuit__signal").order_by("id"):
        pursuit = step.pursuit
        if "problem" in step.proposal:
            continue
        if pursuit.signal is None:
            is_same = said[step.step : step.step + 1] == [step.proposal]
        else:
            play, own = (
                routine.playbook[pursuit.play],
                pursuing.values_for(values, pursuit, step.candidate, step.previous, step.at),
            )
            is_same = proposal_of(routine, play.steps[step.step], own) == step.proposal
            is_same &= candidates_of(play, own | {"now": run.started_at}) == pursuit.candidates
        if not is_same:
            yield f"The step “{step.proposal['intent']}” differs."
