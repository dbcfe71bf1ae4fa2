"""How long each stage of one decision took. A stage counts once, when it first ends."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise

from decisions.states import CLOSED, State
from inbox.insights.story import Story

_IN_A_STATE = {
    "holding": State.HOLDING,
    "claiming": State.READY,
    "sending": State.EXECUTING,
    "confirming": State.VERIFYING,
}
STAGES = ("precheck", "deciding", "waiting", "access", "evidence", "reading", "executing", *_IN_A_STATE)
_MILLISECOND = timedelta(milliseconds=1)
_SETTLED = frozenset((*CLOSED, State.COMPENSATING, State.FAILED_SAFE))


def timings_ms(story: Story) -> dict[str, int]:
    spans = (*_of_sayso(story), *_of_people(story))
    return {stage: max(0, round(span / _MILLISECOND)) for stage, span in spans}


def _of_sayso(story: Story) -> Iterator[tuple[str, timedelta]]:
    if story.moves:
        yield "precheck", story.moves[0].at - story.decision.created_at
    for stage, state in _IN_A_STATE.items():
        if (start := story.entered([state])) and (end := story.left(state)):
            yield stage, end.at - start.at
    if (sent := story.entered([State.EXECUTING])) and (settled := story.entered(_SETTLED)) and settled.at >= sent.at:
        yield "executing", settled.at - sent.at


def _of_people(story: Story) -> Iterator[tuple[str, timedelta]]:
    if not story.asked:
        return
    if noticed := next((event for event in story.while_asked if event.person), None):
        yield "waiting", noticed.at - story.asked.at
    opened = next((event for event in story.while_asked if event.kind == "packet.opened"), None)
    if opened and opened.person and (told_at := story.told_at.get(opened.person)) and told_at <= opened.at:
        yield "access", opened.at - told_at
    if not story.decided:
        return
    yield "deciding", story.decided.at - story.asked.at
    moves = [event for event in story.while_asked if event.source]
    errands = [(start.at, end.at) for start, end in pairwise(moves) if start.state == State.NEEDS_EVIDENCE]
    if errands:
        yield "evidence", sum((end - start for start, end in errands), timedelta())
    if opened:
        away = sum((end - max(start, opened.at) for start, end in errands if end > opened.at), timedelta())
        yield "reading", story.decided.at - opened.at - away
