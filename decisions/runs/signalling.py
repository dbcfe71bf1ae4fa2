"""Derives a run's signals, and raises those that have not been raised lately."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import Q

from decisions.models import Pursuit, RaisedSignal, Run, RunRead
from decisions.runs import receipts, stamps
from decisions.runs.turn import Turn
from decisions.veils import veiled
from org.models import Agent
from policy.expressions import ExpressionError
from policy.routines.definitions import Routine
from policy.routines.language import Values, holds
from policy.routines.observing import Derived, derive
from policy.routines.steps import candidates_of
from receipts.canonical import digest


@dataclass
class Found:
    signals: list[Derived]
    problems: list[str]
    suspect_texts: list[str]
    plays: dict[int, list[tuple[int, Any]]] = field(default_factory=lambda: defaultdict(list))  # by signal


def begin(turn: Turn, values: Values) -> None:
    # Thousands of items take seconds, which other runs should not wait for.
    turn.send(partial(find, turn.memory.routine, values), _raise)


def find(routine: Routine, values: Values) -> Found:
    derived = derive(routine, values)
    met = {"trigger": values["trigger"], "world": values["world"] if routine.model else {}}
    found = Found(derived.signals, derived.problems, stamps.suspect_texts(met))
    for place, (signal, item) in enumerate(found.signals):
        own = values | {"signal": signal, "item": item}
        for index, play in enumerate(routine.playbook):
            try:
                if play.signal == signal["kind"] and holds(play.when, own):
                    found.plays[place].append((index, candidates_of(play, own)))
            except ExpressionError as error:
                found.problems.append(f"playbook[{index}] could not be worked out: {error}.")
    return found


def _raise(turn: Turn, found: Found) -> None:
    run, routine = turn.run, turn.memory.routine
    for problem in found.problems:
        turn.report(problem)
    raised = _not_raised_lately(turn, found.signals)
    RaisedSignal.objects.bulk_create(raised.values())
    pursuits = Pursuit.objects.bulk_create(
        Pursuit(run=run, signal=signal, play=index, candidates=candidates)
        for place, signal in raised.items()
        for index, candidates in found.plays[place]
    )
    passed_over = len(found.signals) - len(raised)
    run.findings = _of_reads(turn) | {"signals_hash": hash_of(found.signals), "passed_over": passed_over}
    run.findings["suspect_texts"] = found.suspect_texts
    if pursuits or (routine.model and (raised or not routine.signals)):
        receipts.log_access(turn.batch, run, turn.memory)
        turn.go_on(Run.State.ACTING if pursuits else Run.State.THINKING)
    elif raised:
        turn.close(Run.State.NO_ACTION, "The playbook has nothing for what was found.")
    elif found.problems and not passed_over:
        turn.close(Run.State.FAILED, found.problems[0])
    else:
        turn.close(
            Run.State.NO_ACTION, "All that was found had been raised before." if passed_over else "Nothing was found."
        )


def hash_of(signals: list[Derived]) -> str:
    return digest([each.signal for each in signals])


def _not_raised_lately(turn: Turn, signals: list[Derived]) -> dict[int, RaisedSignal]:
    run, practice = turn.run, turn.level() == "SHADOW"
    # The trigger's own time, so that a daily tick is a whole day after the last, however late each ran.
    at = datetime.fromisoformat(run.trigger["at"])
    rows = {
        place: RaisedSignal(
            run=run,
            key=digest([str(run.agent_id), signal["kind"], signal["subject"]]),
            quiet_until=at + turn.memory.routine.signals[signal["kind"]].again_after,
            practice=practice,
            signal=signal,
            item=item,
        )
        for place, (signal, item) in enumerate(signals)
    }
    if not rows:
        return rows
    # Two runs of one agent take turns here, or both would raise the same signal.
    Agent.objects.select_for_update(no_key=True).get(pk=run.agent_id)
    keys = [form for row in rows.values() for form in (row.key, veiled(row.key))]
    earlier = RaisedSignal.objects.filter(key__in=keys, practice__in={False, practice})
    in_hand = Q(quiet_until__gt=at) | Q(pursuits__outcome="") | Q(run__state=Run.State.THINKING)
    quiet = set(earlier.filter(in_hand).exclude(run__state=Run.State.FAILED).values_list("key", flat=True))
    return {place: row for place, row in rows.items() if quiet.isdisjoint((row.key, veiled(row.key)))}


def _of_reads(turn: Turn) -> dict[str, Any]:
    by_name: dict[str, list[RunRead]] = defaultdict(list)
    for row in turn.run.reads.order_by("id"):
        by_name[row.name].append(row)
    ended = max((rows[-1].fetched_at for rows in by_name.values()), default=turn.now)
    stale, outputs = [], []
    for name, rows in by_name.items():
        read = turn.memory.routine.reads[name]
        if ended - rows[0].fetched_at > read.fresh_for:
            stale.append({"name": name, "source": read.connection, "retrieved_at": rows[0].fetched_at.isoformat()})
        if read.function:
            inputs = digest([read.connection, *(row.path for row in rows)])
            output = digest([row.hash for row in rows]) if read.each else rows[0].hash
            outputs.append({"service": read.function, "input_hash": inputs, "output_ref": output})
    return {"stale": stale, "function_outputs": outputs}
