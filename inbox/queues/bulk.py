"""Several routine requests, each shown in full and each answered on the digest that was shown."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from uuid import UUID

from decisions import access, looking, responses
from decisions.models import Decision
from decisions.refusals import AlreadyAnswered, Changed, Refusal
from decisions.related import responses_to
from decisions.responses import Answer
from decisions.states import State
from inbox.display import wording
from inbox.finding import whole_decisions
from inbox.forms import MOST_IN_BULK
from inbox.packets.consequences import Consequence, consequences
from inbox.packets.contents import cautions_context, facts_context
from inbox.packets.message import Message, message_of
from inbox.packets.packet import Packet, read_together
from inbox.packets.related import earlier_params
from inbox.queues.lists import Tab
from inbox.queues.queue import Queue
from inbox.queues.rows import Row, rows_of
from inbox.summaries import Summary, slim, summarize
from org.models import Person
from policy.review import ROUTINE


class Offer(NamedTuple):
    packet: Packet
    row: Row
    consequences: list[Consequence]
    message: Message | None
    facts: dict[str, Any]


@dataclass(frozen=True)
class Result:
    summary: Summary | None  # None: not this person's to see
    is_recorded: bool
    sentence: str


def offers(queue: Queue) -> list[Offer]:
    """A dispute is never routine, and neither is anything that must first be cleared."""
    person = queue.person
    routine = queue.lists.listed(Tab.MINE).filter(
        queue.matching, priority=ROUTINE, state=State.AWAITING_HUMAN, blocked_by=[]
    )
    ids = list(routine.values_list("id", flat=True)[:MOST_IN_BULK])
    rows, whole = rows_of(person, ids), whole_decisions(person).in_bulk(ids)
    packets, answers = (
        read_together(person, [whole[each] for each in ids if each in whole]),
        responses_to(decisions=ids),
    )
    for packet in packets:
        packet.responses = [each for each in answers if each.decision_id == packet.decision.id]
    looking.note_decisions(person, whole.values())
    return [_offer(each, rows[each.decision.id]) for each in packets]


def _offer(packet: Packet, row: Row) -> Offer:
    earlier = earlier_params(packet)
    facts = facts_context(packet) | cautions_context(packet, earlier)
    return Offer(packet, row, consequences(packet), message_of(packet, earlier), facts)


def answer_each(person: Person, digests: dict[UUID, str], answer: Answer) -> list[Result]:
    """One that is refused stops no other."""
    theirs = access.visible(person).filter(pk__in=digests)
    refusals = {
        each.id: _answer(person, each, replace(answer, digest=digests[each.id])) for each in theirs.only("priority")
    }
    summaries = {each.decision.id: each for each in summarize(person, slim(theirs))}
    return [
        _result(summaries[each], refusals[each], answer)
        if each in summaries
        else Result(None, False, "Not found, or not yours to see.")
        for each in digests
    ]


def _answer(person: Person, decision: Decision, answer: Answer) -> str | None:
    if decision.priority != ROUTINE:
        return "This is urgent, so it is decided by itself and never in bulk."
    try:
        responses.respond(person, decision.id, answer)
    except AlreadyAnswered:
        return None
    except Changed:
        return "This changed while you were reading. Open it and look again."
    except Refusal as refusal:
        return str(refusal)
    return None


def _result(summary: Summary, refusal: str | None, answer: Answer) -> Result:
    if refusal:
        return Result(summary, False, refusal)
    is_waiting = summary.decision.state == State.AWAITING_HUMAN
    now = "It needs another approval." if is_waiting else summary.words.sentence
    said = f"{wording.ANSWERS[answer.kind]}."
    return Result(summary, True, now if now.startswith(said) else f"{said} {now}")
