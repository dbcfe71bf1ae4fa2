"""Each kind of escalation in plain words, with what to do about it."""

from typing import NamedTuple

from decisions.models import Escalation
from decisions.settling import Resolution
from inbox.display import wording

Kind = Escalation.Kind

LEVELS = {
    "E1": "Time-critical",
    "E2": "Needs a person",
    "E3": "Needs a ruling",
    "E4": "Security",
    "E5": "For information",
}


class Trouble(NamedTuple):
    label: str
    tone: wording.Tone
    next_step: str


TROUBLES: dict[str, Trouble] = {
    Kind.UNKNOWN_OUTCOME: Trouble(
        "Outcome unknown",
        "failure",
        "Look for it where it was sent, then record what you find. Until then, other actions on this target wait.",
    ),
    Kind.IN_DOUBT: Trouble(
        "May have gone out",
        "failure",
        "Look for it, or an edit of it, where it would have been sent. Then record what you find.",
    ),
    Kind.RESTORED: Trouble(
        "Restored from a backup",
        "failure",
        "Repeat lost changes to people, roles and rules, and any erasures. Find out what was done meanwhile, and see"
        " that no agent will ask for it again. No API token from before works until an owner or an admin reinstates it."
        " Until this is dealt with, every action needs a person.",
    ),
    Kind.REPAIR: Trouble("Needs a manual fix", "failure", "Put it right at the provider, then record what you did."),
    Kind.EFFECT_GONE: Trouble(
        "Since gone", "failure", "Sayso does not send it again. Find out why, put it right, and record what you did."
    ),
    Kind.NO_RECEIPT: Trouble("No receipt", "warning", "Ask the provider who did it, and record what you find."),
    Kind.ANOMALY: Trouble("Reserved for people", "failure", "Find out why the agent tried this. Nothing was sent."),
    Kind.SECURITY: Trouble(
        "Suspected instructions",
        "failure",
        "Read the flagged text, and do nothing that it says. Clearing it approves nothing.",
    ),
    Kind.TOOL_FAILURE: Trouble("Did not happen", "warning", "Nothing was changed. Do it another way, or let it go."),
    Kind.NO_EVIDENCE: Trouble("Evidence is still lacking", "warning", "Send it back to its reviewers, or cancel."),
    Kind.TOO_SLOW: Trouble(
        "Human response too slow", "warning", "Decide it now, or take over the case. It is never sent by default."
    ),
    Kind.KEEPS_CHANGING: Trouble("Facts keep changing", "warning", "Ask again once the facts have settled, or cancel."),
    Kind.DISAGREEMENT: Trouble(
        "Reviewers disagree", "warning", "The adjudicator or an owner who took no side decides."
    ),
    Kind.OVERDUE: Trouble("Overdue", "warning", "Decide it before it expires."),
    Kind.STUCK: Trouble("Stuck", "failure", "Tell the operator who runs Sayso. It keeps trying meanwhile."),
    Kind.TIME_CRITICAL: Trouble(
        "Deadline near", "warning", "Decide it now. If something else holds it up, cancel it and do it by hand."
    ),
    Kind.HUMAN_REQUEST: Trouble(
        "Only a person does this", "info", "Read the request and the facts, then record what you decided."
    ),
    Kind.RULE_ERROR: Trouble(
        "A condition could not be checked", "warning", "Correct it. Until then, more may be blocked or sent to people."
    ),
    Kind.BUDGET: Trouble(
        "Over budget", "warning", "Find out which agent is spending, or raise the budget. All but urgent work waits."
    ),
    Kind.OUTREACH_CAP: Trouble(
        "Outreach is at its limit", "warning", "Check that the messages were meant. The rest go out as the limit frees."
    ),
    Kind.OUTAGE: Trouble(
        "A connection is down", "failure", "Check the provider. This clears by itself as soon as it answers."
    ),
    Kind.CLAMP: Trouble(
        "An agent is held back", "warning", "Look at its recent results, and reset it once the cause is put right."
    ),
    Kind.DRIFT: Trouble("An agent is slipping", "warning", "Look at its track record, and lower it if need be."),
    Kind.MISSED_CADENCE: Trouble("A run was missed", "warning", "Check that nothing was left undone meanwhile."),
    Kind.NO_CANDIDATE: Trouble("Nobody left to ask", "failure", "Find someone yourself, then record what you did."),
    Kind.RUN_FAILED: Trouble(
        "A run met a fault", "warning", "Do by hand what it left undone, and have an admin correct the agent."
    ),
    Kind.NEW_SHAPE: Trouble("Something new", "info", "None is needed. The first few of a kind need an approval."),
}
# The button, and what the page says afterwards.
RESOLUTIONS = {
    Resolution.CHECK_AGAIN: ("Check again", "Sayso is checking with the provider again."),
    Resolution.HAPPENED: ("It happened", "Recorded: it happened."),
    Resolution.DID_NOT_HAPPEN: ("It did not happen", "Recorded: it did not happen."),
    Resolution.ASK_AGAIN: ("Ask again", "It is back with its reviewers."),
    Resolution.GO_ON: ("It did not, so go on", "Recorded: it had not happened. It is checked again from the start."),
    Resolution.CANCEL: ("Cancel it", "Cancelled. Nothing was sent."),
    Resolution.HARMLESS: ("It is harmless", "Cleared. That approves nothing."),
    Resolution.DEALT_WITH: ("Mark as dealt with", "Recorded as dealt with."),
    Resolution.DISMISS: ("Dismiss", "Dismissed. It comes back if it happens again."),
}
