"""Turns what became of a decision into a label, trust and a count of successes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from enum import Enum, auto
from typing import TYPE_CHECKING
from uuid import UUID

from decisions.models import Decision, Escalation, Label, TrackRecord
from decisions.states import STOPPED, SUCCEEDED, Finding, State
from org.compiled import Compiled, among
from org.models import Agent
from receipts import bulk

if TYPE_CHECKING:
    from decisions.batch import Batch

LEAST_TRUST_TO_RUN_ALONE = 25
BAD_OF_LAST_TEN = 5
KEPT_UP = ("graduation", "trust", "clamp", "labels", "hits", "last_ten", "needs_fit")
KEPT_UP_EVIDENCE = ("answered", "approved", "practised", "agreed")

_COUNT_SUCCESSES = """
INSERT INTO decisions_shapeday (shape, tenant_id, day, successes)
SELECT * FROM unnest(%s::text[], %s::uuid[], %s::date[], %s::int[])
ON CONFLICT (shape, tenant_id, day) DO UPDATE SET successes = decisions_shapeday.successes + excluded.successes"""
_locked_tracks = Compiled(
    lambda: TrackRecord.objects.filter(among("id", "ids")).order_by("id").select_for_update(no_key=True)
)


class Lesson(Enum):
    SUCCEEDED = auto()
    OVERRULED = auto()  # rejected or edited
    WENT_WRONG = auto()  # undone, mismatched, or with a negative outcome
    AGREED = auto()
    DISAGREED = auto()


def from_closing(closed: Sequence[Decision]) -> Iterator[tuple[Decision, Lesson]]:
    """Expiry, withdrawal, a stopped case and a provider's failure say nothing of the agent."""
    for decision in closed:
        if decision.state in SUCCEEDED:
            yield decision, Lesson.SUCCEEDED
        elif decision.state in (State.REJECTED, State.SUPERSEDED):
            yield decision, Lesson.OVERRULED
        elif (decision.overruled_at and decision.state not in STOPPED) or decision.finding == Finding.MISMATCH:
            yield decision, Lesson.WENT_WRONG


def record(batch: "Batch", lessons: Sequence[tuple[Decision, Lesson]]) -> None:
    lessons = [(decision, lesson) for decision, lesson in lessons if decision.is_agents_own]
    if not lessons:
        return
    blanks = {decision.id: blank_track(decision.agent, batch.action(decision).family) for decision, _ in lessons}
    tracks = lock_tracks(list(blanks.values()))
    earlier = Label.objects.in_bulk([decision.id for decision, lesson in lessons if lesson is Lesson.WENT_WRONG])
    fresh: list[Label] = []
    successes: Counter[tuple[str, UUID, date]] = Counter()
    for decision, lesson in lessons:
        track, label = tracks[blanks[decision.id].id], earlier.get(decision.id)
        assert decision.closed_at
        shape = (decision.scores["novelty"]["shape_hash"], decision.tenant_id, decision.closed_at.date())
        if lesson in (Lesson.AGREED, Lesson.DISAGREED):
            track.practised += 1
            track.agreed += lesson is Lesson.AGREED
        elif label is None:
            fresh.append(_label(batch, track, decision, lesson))
            successes[shape] += lesson is Lesson.SUCCEEDED
        elif label.value:
            _take_back(track, decision, label)
            successes[shape] -= 1
        _rein_in(batch, track, decision)

    counts = sorted((*shape, count) for shape, count in successes.items() if count)
    bulk.together(
        bulk.inserting(fresh),
        bulk.updating(list(earlier.values()), ["value"]),
        bulk.updating(list(tracks.values()), [*KEPT_UP, *KEPT_UP_EVIDENCE]),
        bulk.Write(_COUNT_SUCCESSES, [list(column) for column in zip(*counts, strict=True)]) if counts else None,
    )


def blank_track(agent: Agent, family: str) -> TrackRecord:
    return TrackRecord(id=TrackRecord.id_for(agent.id, family), tenant_id=agent.tenant_id, agent=agent, family=family)


def lock_tracks(blanks: Sequence[TrackRecord]) -> dict[UUID, TrackRecord]:
    unique = {blank.id: blank for blank in blanks}
    bulk.insert([unique[key] for key in sorted(unique)], keep_existing=True)
    return {track.id: track for track in _locked_tracks(ids=unique)}


def _label(batch: "Batch", track: TrackRecord, decision: Decision, lesson: Lesson) -> Label:
    value = int(lesson is Lesson.SUCCEEDED)
    if value:
        # With nobody's approval and nothing read back, there is only the agent's own word for it.
        _trust(track, 2 if decision.asked else int(decision.state == State.VERIFIED))
    else:
        _trust(track, -5 if lesson is Lesson.OVERRULED else -10)
    track.labels += 1
    track.hits += value
    track.answered += decision.asked
    track.approved += decision.asked and value
    track.last_ten = [*track.last_ten, [str(decision.id), value]][-10:]
    track.needs_fit = True
    raw = decision.proposal.get("self_confidence")
    return Label(decision_id=decision.id, record_id=track.id, raw=raw, value=value, at=batch.now)


def _take_back(track: TrackRecord, decision: Decision, label: Label) -> None:
    label.value = 0
    _trust(track, -10)
    track.hits -= 1
    track.approved = max(0, track.approved - decision.asked)
    track.last_ten = [[each, 0 if each == str(decision.id) else value] for each, value in track.last_ten]
    track.needs_fit = True


def _trust(track: TrackRecord, change: int) -> None:
    track.trust = max(0, min(100, track.trust + change))


def _rein_in(batch: "Batch", track: TrackRecord, decision: Decision) -> None:
    who = f"{decision.agent.name} now asks first for {track.family} actions"
    if track.trust < LEAST_TRUST_TO_RUN_ALONE and track.graduation == TrackRecord.Graduation.AUTONOMOUS:
        track.graduation = TrackRecord.Graduation.PROPOSE
        summary = f"{who}, because its trust has fallen to {track.trust} of 100."
        batch.alert(track.tenant_id, Escalation.Kind.DRIFT, f"trust/{track.id}", summary)
    is_failing = sum(not value for _, value in track.last_ten) >= BAD_OF_LAST_TEN
    if is_failing and track.clamp != TrackRecord.Clamp.BAD_LABELS:
        track.clamp = TrackRecord.Clamp.BAD_LABELS
        summary = f"{who}, because five of its last ten went wrong. An owner or admin can reset this."
        batch.alert(track.tenant_id, Escalation.Kind.CLAMP, str(track.id), summary)
