"""Why a person can't give a response now. `responses` refuses with it, and pages explain a missing button with it."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from decisions import remit
from decisions.models import Decision, Response
from decisions.refusals import AlreadyAnswered, NotAllowed, Refusal, TooLate
from decisions.states import AT_GATE, UNCLAIMED, Block, State
from org.models import Person
from policy.rulebook import Rulebook

Kind = Response.Kind
AUTHORIZED = (State.HOLDING, State.READY, State.DEFERRED)
RELEASING = (Kind.APPROVE, Kind.NOW)
# These settle nothing between reviewers who disagree, or they stop everything, which anyone at the gate may do.
_OPEN_TO_BOTH_SIDES = (Kind.DEFER, Kind.CONSULT, Kind.REVOKE, Kind.STOP, Kind.TAKE_OVER)
BLOCKS: dict[str, str] = {
    Block.SECURITY: "Its text holds suspected instructions. Someone must clear that on Attention first.",
    Block.ADVICE: "A rule wants the expert’s advice first.",
    Block.STOPPED: "Its case was stopped.",
    Block.RESTORED: "It was open when the backup was made that Sayso has been restored from.",
}


def obstacle(
    person: Person, kind: Kind, decision: Decision, earlier: Sequence[Response], book: Rulebook, now: datetime
) -> Refusal | None:
    adjudicating = is_adjudicating(person, decision, earlier, book)
    own = [each for each in earlier if each.person_id == person.id and not each.voided_at]
    has_approved = any(each.kind == Kind.APPROVE for each in own)
    is_entitled = adjudicating or remit.reviews(person, decision, book) or remit.was_asked(person, decision)
    if not (is_entitled or (kind == Kind.REVOKE and has_approved)):
        return NotAllowed(f"Only {_who_reviews(decision, book)} may answer this.")
    if kind == Kind.ADVISE:
        return NotAllowed("Advice is given on the question’s own page.")
    if decision.parent_id:
        return NotAllowed("This runs on another action's authority, so it takes no answer.")
    conflict = remit.conflict(person, decision, book)
    if conflict and (kind in RELEASING or remit.is_about(person, decision)):
        return NotAllowed(conflict)
    if _is_a_repeat(kind, decision, own, has_approved):
        return AlreadyAnswered("You have already given this answer.")
    if not _is_in_time(kind, decision, now):
        return TooLate(_what_happened(decision, earlier, book, now))
    if kind == Kind.REVOKE and not has_approved:
        return TooLate("You have no approval of this to take back.")
    withdraws_own = kind == Kind.REJECT and has_approved
    if decision.state == State.ON_HOLD and not (adjudicating or withdraws_own or kind in _OPEN_TO_BOTH_SIDES):
        return NotAllowed("Reviewers disagree, so the adjudicator or an owner who took no side decides.")
    if kind in RELEASING and decision.blocked_by:
        return TooLate(BLOCKS[decision.blocked_by[0]])
    if kind in RELEASING and adjudicating and not remit.may_adjudicate_amount(person, decision, book):
        return NotAllowed("This is beyond the most that you may approve.")
    return _lacks_authority(person, kind, decision, earlier, book) if kind in RELEASING and not adjudicating else None


def _lacks_authority(
    person: Person, kind: Kind, decision: Decision, earlier: Sequence[Response], book: Rulebook
) -> Refusal | None:
    if not remit.approves_as(person, decision, book):
        is_standing_in = not remit.reviews_in_own_right(person, decision, book)
        whose = "what the person whom you stand in for" if is_standing_in else "the most that you"
        return NotAllowed(f"This is beyond {whose} may approve.")
    if kind == Kind.APPROVE and not remit.approves_as(person, decision, book, seats_taken(decision, earlier, book)):
        return NotAllowed("You and your stand-in count as one, and that approval has been given.")
    return None


def seats_taken(decision: Decision, earlier: Sequence[Response], book: Rulebook) -> set[UUID]:
    """A stand-in who could have approved in their own right gives way to the absent person."""
    given = (each for each in earlier if each.kind == Kind.APPROVE and not each.voided_at)
    return {
        each.person_id if remit.may_approve_alone(each.person, decision, book) else each.authority.id
        for each in given
        if each.digest == decision.digest
    }


def _is_a_repeat(kind: Kind, decision: Decision, own: Sequence[Response], has_approved: bool) -> bool:
    """As with a double tap. Some answers can be given anew once the decision has come round again."""
    if not any(each.kind == kind and each.digest == decision.digest for each in own):
        return False
    match kind:
        case Kind.REJECT:
            return decision.state not in (State.AWAITING_HUMAN, *AUTHORIZED)
        case Kind.NOW:
            return decision.state != State.HOLDING
        case Kind.REQUEST_EVIDENCE:
            return decision.state != State.AWAITING_HUMAN
        case Kind.REVOKE:
            return not has_approved
    return kind != Kind.CONSULT


def _who_reviews(decision: Decision, book: Rulebook) -> str:
    if decision.request_id:
        return "an owner, or the person to whom it was brought,"
    groups = " or ".join(book.gate(decision.gate).first_groups)
    return f"an owner, or a reviewer in {groups}," if groups else "an owner"


def is_adjudicating(person: Person, decision: Decision, earlier: Sequence[Response], book: Rulebook) -> bool:
    sides = (each for each in earlier if each.kind in (Kind.APPROVE, Kind.REJECT) and not each.adjudicates)
    took_a_side = any(person.id in (each.person_id, each.on_behalf_of_id) for each in sides)
    return decision.state == State.ON_HOLD and not took_a_side and remit.adjudicates(person, decision, book)


def _is_in_time(kind: Kind, decision: Decision, now: datetime) -> bool:
    at_gate = decision.state in AT_GATE and decision.deadline is not None and now < decision.deadline
    with_agent = decision.state == State.NEEDS_EVIDENCE
    authorized = decision.state in AUTHORIZED and bool(decision.digest)
    match kind:
        case Kind.APPROVE | Kind.DEFER | Kind.CONSULT | Kind.ADVISE:
            return at_gate
        case Kind.REQUEST_EVIDENCE:
            return at_gate and decision.state == State.AWAITING_HUMAN
        case Kind.EDIT | Kind.CORRECT:
            return at_gate or with_agent
        case Kind.REJECT:
            return at_gate or with_agent or authorized
        case Kind.REVOKE:
            return at_gate or authorized
        case Kind.STOP | Kind.TAKE_OVER:
            return decision.is_stoppable and bool(decision.digest)
        case Kind.RECORD:
            return decision.state == State.PACKET_PREPARED
        case Kind.NOW:
            return decision.state == State.HOLDING
        case Kind.UNDO:
            return authorized or (decision.undo_until is not None and now < decision.undo_until)


def _what_happened(decision: Decision, earlier: Sequence[Response], book: Rulebook, now: datetime) -> str:
    if decision.state in AT_GATE:
        if decision.deadline is not None and decision.deadline <= now:
            return "The time to decide has run out."
        return "Reviewers disagree on it." if decision.state == State.ON_HOLD else "It has not been approved yet."
    last = earlier[-1] if earlier else None
    who = f"{last.person.name} answered “{last.kind.replace('_', ' ')}” at {book.local_time(last.at)}. " if last else ""
    if decision.state == State.NEEDS_EVIDENCE:
        return f"{who}It is back with the agent, for evidence."
    if decision.state in UNCLAIMED:
        return f"{who}It is not waiting for that answer."
    where = " ".join(decision.reasons) if decision.closed else "It has already been sent, or stopped for safety."
    return f"It is too late. {who}{where}"
