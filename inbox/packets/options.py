"""Which responses this person has, and who can act when they have none."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from decisions import approvals, cases, obstacles, remit
from decisions.models import Decision, Response
from decisions.refusals import AlreadyAnswered, NotAllowed, Refusal
from decisions.states import State
from inbox.display.text import listed
from inbox.packets.packet import Packet
from org.models import Person, Role

Kind = Response.Kind
CLAIMED_WITHIN = timedelta(seconds=3)


@dataclass(frozen=True)
class Options:
    can: dict[str, bool]
    refusals: dict[str, Refusal | None]
    obstacle: str  # to the response that matters in this state
    approvers: list[str]
    rejection_is_contested: bool
    others: str  # who else can decide
    lacks_owner: bool
    is_short_handed: bool
    may_hand_back: bool
    may_ask_who_you_are: bool

    @property
    def has_any(self) -> bool:
        return any(self.can.values())


def options_of(packet: Packet) -> Options:
    decision = packet.decision
    refusals = {str(kind): _refusal(packet, packet.person, kind) for kind in Kind}
    can = {kind: refusal is None for kind, refusal in refusals.items()}
    for kind in (Kind.UNDO, Kind.REVOKE, Kind.STOP, Kind.TAKE_OVER):
        can[kind] &= not is_about_to_go(decision, packet.now)
    approvers = [approval.person for approval in standing_approvals(packet)]
    is_enough_alone = can[Kind.APPROVE] and decision.quorum <= 1 and not decision.needs_owner
    able = [packet.person] if is_enough_alone else _able_to_approve(packet) if packet.at_gate else []
    lacks_owner = decision.needs_owner and not any(each.has_role(Role.OWNER) for each in approvers)
    is_enough = len({*approvers, *able}) >= decision.quorum and not (
        lacks_owner and not any(each.has_role(Role.OWNER) for each in able)
    )
    return Options(
        can=can,
        refusals=refusals,
        obstacle=_explanation(packet, refusals),
        approvers=[packet.name_of(each) for each in approvers],
        rejection_is_contested=decision.state != State.ON_HOLD and any(each != packet.person for each in approvers),
        others="" if decision.blocked_by else listed([each.name for each in able if each != packet.person], "or"),
        lacks_owner=lacks_owner,
        is_short_handed=packet.at_gate and not is_enough and not _is_overdue(packet),
        may_hand_back=_may_hand_back(packet),
        may_ask_who_you_are=can[Kind.APPROVE] and approvals.needs_fresh_sign_in(decision, packet.book),
    )


def is_about_to_go(decision: Decision, now: datetime) -> bool:
    """A worker claims it in milliseconds, so an Undo button would only flash past."""
    return decision.state == State.READY and not decision.after and now - decision.moved_at < CLAIMED_WITHIN


def standing_approvals(packet: Packet) -> list[Response]:
    given = [each for each in packet.responses if each.kind == Kind.APPROVE and not each.voided_at]
    return [each for each in given if each.used_at or not packet.at_gate or _still_counts(packet, each)]


def _still_counts(packet: Packet, approval: Response) -> bool:
    return approvals.lapse(approval, packet.decision, packet.book, packet.now) is None


def _refusal(packet: Packet, person: Person, kind: Kind) -> Refusal | None:
    return obstacles.obstacle(person, kind, packet.decision, packet.responses, packet.book, packet.now)


def _is_overdue(packet: Packet) -> bool:
    return packet.decision.deadline is not None and packet.decision.deadline <= packet.now


def _explanation(packet: Packet, refusals: dict[str, Refusal | None]) -> str:
    decision = packet.decision
    if packet.at_gate:
        refusal = refusals[Kind.APPROVE]
        return "You have approved this." if isinstance(refusal, AlreadyAnswered) else str(refusal or "")
    if decision.state == State.HOLDING:
        return str(refusals[Kind.NOW] or "")
    is_undoable = decision.undo_until is not None and decision.undo_until > packet.now
    return str(refusals[Kind.UNDO]) if is_undoable and isinstance(refusals[Kind.UNDO], NotAllowed) else ""


def _able_to_approve(packet: Packet) -> list[Person]:
    """Now, or once whatever blocks it for everyone has been cleared."""
    blocks = {obstacles.BLOCKS[each] for each in packet.decision.blocked_by}
    refusals = {each: _refusal(packet, each, Kind.APPROVE) for each in remit.answerers(packet.decision, packet.book)}
    return [person for person, refusal in refusals.items() if refusal is None or str(refusal) in blocks]


def _may_hand_back(packet: Packet) -> bool:
    person, decision = packet.person, packet.decision
    is_theirs = decision.state == State.TAKEN_OVER and cases.may_hand_back(person, decision, packet.book)
    return is_theirs and cases.taken_over(person).filter(decision=decision).exists()
