"""Why an approval came to nothing, in words that are fit for a mail: none of them is about a person."""

from decisions import approvals
from decisions.models import Event, Response
from decisions.states import State
from policy.rulebook import Rulebook

CHANGED = "The facts or the rules changed after you approved it."


def why_withdrawn(event: Event, book: Rulebook) -> str:
    """The note may quote a record or a colleague, so only what the tenant's own set-up says is taken from it."""
    if event.person_id:
        return "A colleague called it off."
    action = book.actions.get(event.decision.action)
    written = [rule.reason for rule in book.ruleset.rules]
    written += [each.otherwise for each in action.definition.require] if action else []
    if quoted := [reason for reason in dict.fromkeys(written) if reason in event.note]:
        return " ".join(quoted)
    if event.note.startswith("It waited too long"):
        return "It waited too long."
    if event.decision.after:
        return "What it follows did not go through, or it no longer passes its checks."
    return "It no longer passes its checks."


def why_voided(approval: Response, event: Event, book: Rulebook) -> str:
    decision = event.decision
    assert approval.expires_at and approval.voided_at
    if event.kind == f"decision.{State.RECONCILING}":  # nothing else voids an approval on the way there
        return "Sayso was restored from a backup, and can't tell if your approval was used."
    if approval.digest != decision.digest:
        return CHANGED
    if approval.expires_at <= approval.voided_at:
        return "Your approval expired before it could be used."
    if approvals.lapse(approval, decision, book, approval.voided_at):
        return "You may no longer give that approval, or not in that way."
    if decision.state == State.NEEDS_EVIDENCE:
        return "A colleague asked for more evidence."
    return "Something came to light that you had not been shown."
