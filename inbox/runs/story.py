"""What one run's page shows, as far as this person may see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Max, Prefetch, QuerySet

from decisions import access as decision_access
from decisions.models import Decision, Pursuit, RaisedSignal, Run, RunRead, StepTaken
from decisions.runs import access
from decisions.runs.memory import Memory
from decisions.snapshots import Snapshots
from inbox.display.screen import Screen
from inbox.display.text import humanized
from inbox.display.values import Field, Values
from inbox.display.wording import Words
from inbox.packets.evidence import MOST_UNFOLDED, Record
from inbox.runs import words
from inbox.summaries import Summary, slim, summarize
from org.models import Person
from policy import store
from policy.masks import Mask


class Taken(NamedTuple):
    step: StepTaken
    summary: Summary | None  # None if this person may not see its decision
    turn: str  # which candidate it was for


class Pursued(NamedTuple):
    words: Words
    steps: list[Taken]


class Raised(NamedTuple):
    title: str
    signal: dict[str, Any]
    evidence: list[Field]
    pursuits: list[Pursued]


class Source(NamedTuple):
    name: str
    connection: str
    reads: int
    function: str | None
    is_stale: bool


@dataclass
class Story:
    person: Person
    run: Run

    @cached_property
    def screen(self) -> Screen:
        actions = store.current(self.person.tenant).actions.values()
        return Screen(Mask([glob for each in actions for glob in each.definition.sensitive]), self._suspect_texts)

    @property
    def _suspect_texts(self) -> list[str]:
        return [Mask().text(text) for text in self.run.findings.get("suspect_texts", ())]

    @property
    def words(self) -> Words:
        return words.of_run(self.run)

    @property
    def cause(self) -> str:
        return words.cause(self.run)

    @property
    def sees_records(self) -> bool:
        return access.sees_records(self.person)

    @property
    def sees_signals(self) -> bool:
        return access.sees_signals(self.person, self.run)

    @property
    def trigger_fields(self) -> list[Field]:
        trigger = self.run.trigger
        data = {
            key: value for key, value in trigger["data"].items() if value not in (trigger["text"], trigger["sender"])
        }
        return self._fields("trigger", data)

    @property
    def model_fields(self) -> list[Field]:
        return self._fields("model", (self.run.thought or {}).get("model", {}))

    @cached_property
    def sources(self) -> list[Source]:
        counts = self.run.reads.values_list("name").annotate(Count("id"), last=Max("id")).order_by("last")
        stale = {each["name"] for each in self.run.findings.get("stale", ())}
        reads = Memory(self.run).routine.reads if counts else {}
        return [
            Source(name, reads[name].connection, count, reads[name].function, name in stale)
            for name, count, _ in counts
        ]

    def records(self, reads: Sequence[RunRead]) -> list[Record]:
        values = Snapshots([{read.hash: {"hash": read.hash} for read in reads}]).by_hash
        for read in reads:
            self.screen.mask.learn(values[read.hash], (read.name,))
        return [
            Record(read.about, read.path, self._fields(read.name, values[read.hash]), MOST_UNFOLDED) for read in reads
        ]

    def raised(self, signals: Sequence[RaisedSignal]) -> list[Raised]:
        pursued = self._pursued(self.run.pursuits.filter(signal__in=signals))
        return [
            Raised(
                humanized(row.signal["kind"]),
                row.signal,
                self._fields("evidence", row.signal["evidence"]),
                [each for signal_id, each in pursued if signal_id == row.id],
            )
            for row in signals
        ]

    @cached_property
    def of_the_model(self) -> list[Pursued]:
        return [each for _, each in self._pursued(self.run.pursuits.filter(signal=None))]

    def _pursued(self, found: QuerySet[Pursuit]) -> list[tuple[int | None, Pursued]]:
        pursuits = list(found.order_by("id").prefetch_related(Prefetch("steps", StepTaken.objects.order_by("id"))))
        ids = [step.decision_id for pursuit in pursuits for step in pursuit.steps.all() if step.decision_id]
        seen = slim(decision_access.visible(self.person).filter(id__in=ids))
        summaries = {each.decision.id: each for each in summarize(self.person, seen)} | {None: None}
        return [
            (
                pursuit.signal_id,
                Pursued(
                    words.OUTCOMES[pursuit.outcome],
                    [
                        Taken(step, summaries.get(step.decision_id), _turn(pursuit, step))
                        for step in pursuit.steps.all()
                    ],
                ),
            )
            for pursuit in pursuits
        ]

    def _fields(self, name: str, value: Any) -> list[Field]:
        return Values(Decision(), None, self.screen.mask).record(name, value)


def _turn(pursuit: Pursuit, step: StepTaken) -> str:
    return f"Candidate {step.candidate + 1} of {len(pursuit.candidates)}" if pursuit.candidates else ""
