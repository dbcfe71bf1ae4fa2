"""Which approvals of a decision count, and whether they are enough."""

from datetime import datetime, timedelta

from decisions import remit
from decisions.batch import Batch
from decisions.models import Decision, Response
from org.models import Role
from policy.rulebook import Rulebook

# An approval that was used in its last minute still covers the retries of that write.
TIME_TO_RETRY = timedelta(hours=2)


def live(batch: Batch, decision: Decision) -> list[Response]:
    return [
        response
        for response in batch.responses.of(decision)
        if response.kind == Response.Kind.APPROVE and not response.voided_at
    ]


def void(batch: Batch, approvals: list[Response]) -> None:
    for approval in approvals:
        approval.voided_at = batch.now
        batch.save(approval)


def void_lapsed(batch: Batch, decision: Decision) -> list[str]:
    """Voids those that have expired or whose author may no longer give them, and says why."""
    reasons = []
    for approval in live(batch, decision):
        if reason := lapse(approval, decision, batch.book(decision), batch.now):
            void(batch, [approval])
            batch.note(decision, "approval.voided", reason)
            reasons.append(reason)
    return reasons


def lapse(approval: Response, decision: Decision, book: Rulebook, now: datetime) -> str | None:
    """Why the approval no longer counts, if it doesn't. Pages ask too, so that they show what the claim will find."""
    person = approval.person
    if not _is_entitled(approval, decision, book, now):
        return f"{person.name} approved it, and may no longer do so."
    if approval.channel != Response.Channel.BROWSER and needs_fresh_sign_in(decision, book) and not approval.used_at:
        return f"{person.name} approved it outside the browser, which no longer counts for this amount."
    assert approval.expires_at
    is_retrying = approval.used_at is not None and now < approval.used_at + TIME_TO_RETRY
    if now >= approval.expires_at and not is_retrying:
        return f"The approval by {person.name} expired before the write went through."
    return None


def _is_entitled(approval: Response, decision: Decision, book: Rulebook, now: datetime) -> bool:
    person, authority = approval.person, approval.authority
    if remit.conflict(person, decision, book) or remit.conflict(authority, decision, book):
        return False
    if approval.adjudicates:
        return remit.adjudicates(person, decision, book) and remit.may_adjudicate_amount(person, decision, book)
    if authority != person and not authority.is_covered_by(person, now):
        return False
    return remit.may_approve_alone(authority, decision, book)


def is_disputed_again(batch: Batch, decision: Decision) -> bool:
    """Whether the ruling that overrode a rejection has been revoked, or has lapsed."""
    rulings = [each for each in batch.responses.of(decision) if each.adjudicates and each.kind == Response.Kind.APPROVE]
    rulings = [each for each in rulings if each.digest == decision.digest]
    return bool(rulings) and all(each.voided_at for each in rulings)


def needs_fresh_sign_in(decision: Decision, book: Rulebook) -> bool:
    return book.is_over(book.reauth_above, decision.amount, decision.currency)


def suffice(decision: Decision, approvals: list[Response]) -> bool:
    people = {approval.authority for approval in approvals if approval.digest == decision.digest}
    has_owner = any(person.has_role(Role.OWNER) for person in people)
    return len(people) >= decision.quorum and (has_owner or not decision.needs_owner)


def use(batch: Batch, decision: Decision) -> None:
    for approval in live(batch, decision):
        approval.used_at = approval.used_at or batch.now
        batch.save(approval)
