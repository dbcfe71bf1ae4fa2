"""When an open page should ask again, and what it needs to tell whether anything moved."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

from django import forms
from django.urls import reverse

from decisions.models import Decision
from decisions.states import AT_GATE, OPEN, State
from inbox.display.wording import reversal_of
from inbox.packets.options import is_about_to_go

AWAITING_ANSWER = (*AT_GATE, State.PACKET_PREPARED)
MOVING = frozenset(OPEN) - {*AWAITING_ANSWER, State.FAILED_SAFE}
FIRST_DELAY_S = 0.25
LONGEST_DELAY_S = 5
LONGEST_DELAY_ON_HOLD_S = 30
# At the gate, a page waits only for the read that opening it asked for.
POLLS_AT_GATE = 4
POLLS_FOR_A_SLOW_READ = 12


class Seen(forms.Form):
    """What the page that polls is showing."""

    stamp = forms.CharField(max_length=100)
    digest = forms.RegexField(r"\A[0-9a-f]{64}\Z", required=False)
    precheck = forms.UUIDField(required=False)
    asking = forms.BooleanField(required=False)  # it has a button that approves or records
    polls = forms.IntegerField(min_value=0, max_value=1_000_000)


@dataclass(frozen=True)
class Poll:
    url: str
    delay_ms: int


def stamp(decision: Decision, now: datetime) -> str:
    return f"{decision.state}.{reversal_of(decision) or ''}.{is_about_to_go(decision, now):d}"


def next_poll(decision: Decision, now: datetime, *, asking: bool, polls: int = 0) -> Poll | None:
    if decision.state in AWAITING_ANSWER:
        is_being_read = decision.lease or (decision.next_action_at and decision.next_action_at <= now)
        if polls >= (POLLS_FOR_A_SLOW_READ if is_being_read else POLLS_AT_GATE):
            return None
    elif decision.state not in MOVING and reversal_of(decision) not in MOVING:
        return None
    longest_s: float = LONGEST_DELAY_S
    if decision.state == State.HOLDING and decision.hold_until:
        longest_s = min(max((decision.hold_until - now).total_seconds(), 1), LONGEST_DELAY_ON_HOLD_S)
    seen = {
        "stamp": stamp(decision, now),
        "digest": decision.digest,
        "precheck": decision.precheck_id or "",
        "asking": "1" if asking else "",
        "polls": polls + 1,
    }
    delay_s = min(FIRST_DELAY_S * 2 ** min(polls, 10), longest_s)
    return Poll(f"{reverse('watch', args=[decision.id])}?{urlencode(seen)}", round(delay_s * 1_000))
