"""An agent's record in one family of actions, and what a person may do about it."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import forms

from decisions import asking, autonomy
from decisions.autonomy import LADDER, Graduation, Step
from decisions.models import TrackRecord
from decisions.refusals import Changed, Refusal
from inbox.display.wording import Words
from inbox.tenant_form import TenantForm
from org.access import Permission, may
from org.models import Person
from policy import store
from policy.actions import matches
from policy.confidence import FEWEST_LABELS_TO_SHOW

RESET = "reset"
ROOM: dict[str, Words] = {
    Graduation.SHADOW: Words("Practice only", "warning", "only practises"),
    Graduation.PROPOSE: Words("Ask first", "info", "asks first, unless a standing authorization covers it,"),
    Graduation.AUTONOMOUS: Words("May run alone", "success", "may run alone, where a rule allows it,"),
}
CLAMPS: dict[str, str] = {
    TrackRecord.Clamp.BAD_LABELS: "Five of its last ten went wrong, so every one goes to a person.",
    TrackRecord.Clamp.OVERCONFIDENT: "It has been surer than its results bear out, so no rule lets it run alone.",
}
# What Sayso advises, what its evidence counts, and the level that follows.
SUGGESTIONS = {
    Step.LEAVE_SHADOW: ("End its practice.", "practice runs matched what people did", Graduation.PROPOSE),
    Step.LIFT_CAP: ("Let it run alone again.", "requests were approved unedited", Graduation.AUTONOMOUS),
    Step.RULE_OR_STANDING: ("Stop asking about routine ones.", "requests were approved unedited", None),
}


class Move(NamedTuple):
    level: str
    label: str


class Advice(NamedTuple):
    text: str
    evidence: str
    move: Move | None  # None: it takes a rule or a standing authorization


@dataclass(frozen=True)
class Track:
    record: TrackRecord
    person: Person

    @property
    def words(self) -> Words:
        return ROOM[self.record.graduation]

    @property
    def clamp(self) -> str:
        return CLAMPS.get(self.record.clamp, "")

    @property
    def calibration(self) -> str:
        record = self.record
        if record.curve_labels < FEWEST_LABELS_TO_SHOW:
            return "Not calibrated yet"
        claimed, right = record.knots[-1]
        return f"Right {right:.0%} of the time when it says {claimed:.0%}"

    @property
    def advice(self) -> Advice | None:
        if not (found := autonomy.suggestion(self.record)):
            return None
        text, counted, level = SUGGESTIONS[found.step]
        return Advice(text, f"{found.good:,} of {found.of:,} {counted}.", self._move(level) if level else None)

    @property
    def moves(self) -> list[Move]:
        """Down to any level, and up one at a time."""
        place = LADDER.index(self.record.graduation)
        lower = LADDER[:place] if may(self.person, Permission.TIGHTEN) else []
        higher = LADDER[place + 1 : place + 2] if may(self.person, Permission.LOOSEN) else []
        advised = self.advice and self.advice.move
        return [move for level in (*higher, *reversed(lower)) if (move := self._move(level)) != advised]

    def _move(self, level: str) -> Move:
        verb = "Promote" if LADDER.index(level) > LADDER.index(self.record.graduation) else "Lower"
        return Move(level, f"{verb} to “{ROOM[level].label}”")

    @property
    def standing_query(self) -> str:
        """Fills in the form for a standing authorization."""
        agent, book = self.record.agent, store.current(self.person.tenant)
        reserved = {matter.name for matter in asking.matters(book)}
        names = {name for name, each in book.actions.items() if each.family == self.record.family} - reserved
        own = sorted(name for name in names if matches(name, agent.charter))
        return urlencode({"agent": agent.name, "actions": own}, doseq=True)


def tracks(person: Person) -> list[Track]:
    return [Track(record, person) for record in autonomy.tracks(person)]


class TrackForm(TenantForm):
    track = forms.UUIDField(widget=forms.HiddenInput)
    seen = forms.ChoiceField(choices=Graduation.choices, widget=forms.HiddenInput)
    move = forms.ChoiceField(choices=[(each, each) for each in (*LADDER, RESET)], widget=forms.HiddenInput)
    done = ""

    def save(self) -> bool:
        return self.submit(self._move)

    def _move(self, given: dict[str, Any]) -> None:
        record = next((each for each in autonomy.tracks(self.person) if each.id == given["track"]), None)
        if record is None:
            raise Refusal("There is no such agent or family of actions.")
        agent, family, move = record.agent, record.family, given["move"]
        if move == RESET:
            autonomy.reset_clamp(self.person, agent, family)
            self.done = f"{agent.name} is no longer held back in {family} actions."
            return
        # "Lower" on an old page must not promote an agent that has since fallen further.
        if record.graduation != given["seen"] and LADDER.index(move) > LADDER.index(record.graduation):
            raise Changed("This changed while you were reading, so it was left as it is. Look at it again.")
        autonomy.graduate(self.person, agent, family, Graduation(move))
        self.done = f"{agent.name} now {ROOM[move].sentence} in {family} actions."
