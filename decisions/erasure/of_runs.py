"""Erases the runs that are about someone. Of a run that dealt with many people, it erases their part."""

from collections import Counter
from typing import Any

from decisions.erasure import matters
from decisions.erasure.changes import ERASED, STRUCK_OUT, Changes
from decisions.erasure.matters import Matter
from decisions.erasure.places import Row
from decisions.erasure.scope import Scope, first_of, window
from decisions.erasure.whom import Whom
from decisions.models import Pursuit, RaisedSignal, Run, RunRead, StepTaken

KIND, NOUN = "run", "Runs"


def step(scope: Scope, changes: Changes, cursor: str) -> str:
    whom, rows = scope.whom, Run.objects.filter(tenant=scope.tenant, erased_at=None)
    keys = window(rows if whom else rows.filter(closed_at__lt=scope.before), cursor)
    led_to = StepTaken.objects.filter(pursuit__run__in=keys, decision__erased_at__gte=scope.since)
    steps = dict(led_to.values_list("pk", "pursuit__run"))
    found = matters.that_may_name(scope, whom, KIND, keys) | set(steps.values()) if whom else set(keys)
    taken, cursor = first_of(found, keys)
    for matter in matters.load(scope, KIND, Run, taken):
        if whom and not (matter.names(whom) or matter.id in steps.values()):
            continue
        is_whole = whom is None or _is_about(matter, whom)
        changes.obstacles += (obstacles := list(matter.obstacles(scope, is_whole=is_whole)))
        changes.counts[NOUN, ERASED if is_whole else STRUCK_OUT] += bool(whom) or not obstacles
        if whom and not is_whole:
            _strike(changes, matter, whom, [row for row in matter.rows(StepTaken) if row["pk"] in steps])
        elif not obstacles:
            matter.erase(changes)
    return cursor


def _is_about(matter: Matter, whom: Whom) -> bool:
    trigger = matter.row["trigger"]
    if whom.is_(trigger["sender"]):
        return True
    reads = Counter(row["name"] for row in matter.rows(RunRead))
    single = (matter.snapshots.get(row["hash"]) for row in matter.rows(RunRead) if reads[row["name"]] == 1)
    is_customers = not whom.member and matter.row["kind"] != "cadence"
    return is_customers and (whom.owns(trigger["data"]) or any(map(whom.owns, single)))


def _strike(changes: Changes, matter: Matter, whom: Whom, steps: list[Row]) -> None:
    reads = [
        row
        for row in matter.rows(RunRead)
        if whom.is_(row["about"]) or whom.is_described_by(matter.snapshots.get(row["hash"]))
    ]
    signals = [
        row for row in matter.rows(RaisedSignal) if whom.owns({key: row["signal"][key] for key in ("about", "subject")})
    ]
    pursuits = [row for row in matter.rows(Pursuit) if row["signal_id"] in {each["pk"] for each in signals}]
    steps += [row for row in matter.rows(StepTaken) if row["pursuit_id"] in {each["pk"] for each in pursuits}]
    theirs: list[Any] = [*reads, *signals, *pursuits, *steps]
    # A model may have said anything of someone whom it was told about, in words that no search finds.
    was_thought_of = bool(theirs) or whom.is_in(matter.row["thought"])
    for value in matter.disclosures:
        is_the_models = isinstance(value.value, dict) and "prompt_hash" in value.value
        if (was_thought_of and is_the_models) or any(value.value == row["signal"] for row in signals):
            theirs.append(value)
    matter.strike(changes, whom, theirs)
    if was_thought_of:
        changes.update(Run, matter.row, {"thought": None})
