"""A person's answer to a decision, from a page or from the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from decisions import advice, approvals, cases, faults, remit
from decisions.approvals import needs_fresh_sign_in
from decisions.batch import Batch
from decisions.invariants import MAY_HAVE_A_DUPLICATE
from decisions.models import Decision, Event, Response
from decisions.obstacles import RELEASING, is_adjudicating, obstacle, seats_taken
from decisions.refusals import Changed, NotAllowed, Refusal, SignInAgain, TooLate
from decisions.stages import gather, record, route, undo
from decisions.stages.propose import draft
from decisions.states import WITH_PEOPLE, State
from decisions.transactions import on_request, on_requests, only_to_note
from org.compiled import Compiled, Given, among
from org.models import Person
from policy.expressions import ExpressionError
from policy.priorities import URGENT

Kind = Response.Kind
LONGEST_REASON = 4_000
SIGN_IN_STAYS_FRESH = timedelta(minutes=5)
_FOR_THE_WHOLE_CASE = (Kind.STOP, Kind.TAKE_OVER, Kind.CORRECT)
_NEEDS_WORDS = {
    Kind.RECORD: "Say what you decided. It goes on the receipt.",
    Kind.CORRECT: "Say what the agent got wrong. It is told.",
    Kind.CONSULT: "Write the question for the expert.",
}


@dataclass(frozen=True)
class Answer:
    kind: Kind
    digest: str
    channel: Response.Channel
    reason: str = ""
    params: dict[str, Any] | None = None  # of an edit, or of a correction that comes with one
    in_bulk: bool = False
    signed_in_at: datetime | None = None  # when, in this browser, the person last proved who they are


def respond(person: Person, decision_id: UUID, answer: Answer) -> Decision:
    """Records the answer and acts on it, or raises a Refusal and changes nothing. The person may see it."""
    case = cases.with_its_case(decision_id) if answer.kind in _FOR_THE_WHOLE_CASE else None
    with on_request(decision_id, case) as (batch, decision):
        return _take(batch, person, decision, answer)


def respond_together(person: Person, answers: Sequence[tuple[UUID, Answer]]) -> list[Decision]:
    """As `respond`, all or none, for answers that concern no more than their own decision."""
    with on_requests([decision_id for decision_id, _ in answers]) as batch:
        return [_take(batch, person, batch.decisions[key], answer) for key, answer in answers]


def _take(batch: Batch, person: Person, decision: Decision, answer: Answer) -> Decision:
    book, earlier = batch.book(decision), batch.responses.of(decision)
    if refusal := obstacle(person, answer.kind, decision, earlier, book, batch.now) or _flaw(batch, decision, answer):
        raise refusal
    faults.reach("respond.checked")
    response = Response.by(person, decision, answer.kind, answer.channel, answer.reason, batch.now)
    response.adjudicates = is_adjudicating(person, decision, earlier, book)
    if answer.kind == Kind.APPROVE and not response.adjudicates:
        authority = remit.approves_as(person, decision, book, seats_taken(decision, earlier, book))
        response.on_behalf_of = None if authority == person else authority
    if not decision.closed:
        batch.note(decision, f"response.{answer.kind}", answer.reason, by=person)
    batch.responses.add(decision, response)
    _act(batch, decision, response, answer.params)
    return decision


def _flaw(batch: Batch, decision: Decision, answer: Answer) -> Refusal | None:
    """In an answer that this person may give."""
    if answer.digest != decision.digest:
        return Changed("This changed while you were reading. Look at it again.")
    if answer.kind in _NEEDS_WORDS and not answer.reason.strip():
        return Refusal(_NEEDS_WORDS[answer.kind])
    if answer.kind in RELEASING and answer.in_bulk and decision.priority == URGENT:
        return NotAllowed("This is urgent, so it is approved by itself and never in bulk.")
    if (
        answer.kind in RELEASING
        and needs_fresh_sign_in(decision, batch.book(decision))
        and not _is_fresh(batch, answer)
    ):
        return SignInAgain("This amount is approved only in the browser, just after confirming who you are.")
    return None


def _is_fresh(batch: Batch, answer: Answer) -> bool:
    in_browser = answer.channel == Response.Channel.BROWSER
    return in_browser and answer.signed_in_at is not None and batch.now - answer.signed_in_at <= SIGN_IN_STAYS_FRESH


def _act(batch: Batch, decision: Decision, response: Response, params: dict[str, Any] | None) -> None:
    person = response.person
    match response.kind:
        case Kind.APPROVE:
            _approve(batch, decision, response)
        case Kind.REJECT:
            _reject(batch, decision, response)
        case Kind.EDIT:
            _edit(batch, decision, response, params)
        case Kind.REQUEST_EVIDENCE:
            gather.request(batch, decision, person, response.reason)
        case Kind.DEFER:
            pass  # it only moves to the person's Later list, and the deadline stands
        case Kind.TAKE_OVER:
            cases.take_over(batch, decision, response)
        case Kind.STOP:
            cases.stop(batch, response)
        case Kind.CORRECT:
            _correct(batch, decision, response, params)
        case Kind.CONSULT:
            advice.ask(batch, decision, response)
        case Kind.REVOKE:
            _revoke(batch, decision, person)
        case Kind.NOW:
            decision.hold_until = batch.now
            route.authorize(batch, decision)
        case Kind.UNDO:
            _undo(batch, decision, response)
        case Kind.RECORD:
            # Sayso never does what is reserved for people (I2). It only keeps what they say they decided.
            batch.move(decision, State.HUMAN_DECIDED, f"Decided by {person.name}.", by=person)


def _approve(batch: Batch, decision: Decision, approval: Response) -> None:
    expiry = decision.expiry
    approval.expires_at = batch.now + expiry
    for other in approvals.live(batch, decision):
        if other is not approval and other.on_behalf_of_id == approval.person_id:
            other.on_behalf_of = None  # the stand-in's counts as their own from now on
            batch.save(other)
    approvals.void_lapsed(batch, decision)
    if approvals.suffice(decision, approvals.live(batch, decision)):
        route.authorize(batch, decision)
    elif decision.state == State.ON_HOLD:
        why = "The adjudicator approved it, and it needs one more approval."
        batch.move(decision, State.AWAITING_HUMAN, why, due=batch.now + expiry, deadline=batch.now + expiry)


def _reject(batch: Batch, decision: Decision, rejection: Response) -> None:
    person = rejection.person
    approvals.void(batch, [each for each in approvals.live(batch, decision) if each.person_id == person.id])
    approvals.void_lapsed(batch, decision)
    said = f"Rejected by {person.name}" + (f": {rejection.reason}" if rejection.reason else ".")
    if rejection.adjudicates or not approvals.live(batch, decision):
        decision.overruled_at = batch.now
        batch.move(decision, State.REJECTED, said, by=person)
    elif decision.state != State.ON_HOLD:
        route.hold_for_adjudicator(batch, decision, said, by=person)


def _revoke(batch: Batch, decision: Decision, person: Person) -> None:
    approvals.void(batch, [each for each in approvals.live(batch, decision) if each.person_id == person.id])
    said = f"{person.name} took back their approval."
    if decision.state == State.ON_HOLD and not approvals.live(batch, decision):
        decision.overruled_at = batch.now
        batch.move(decision, State.REJECTED, said, "The rejection stands.", by=person)
    elif decision.state != State.ON_HOLD and not route.is_approved(batch, decision):
        route.ask_a_person(batch, decision, said)


def _correct(batch: Batch, decision: Decision, response: Response, params: dict[str, Any] | None) -> None:
    cases.correct(batch, decision, response)
    if params is not None and params != decision.params:
        _edit(batch, decision, response, params)
        return
    said = f"{response.person.name} corrected an assumption: {response.reason}"
    batch.move(decision, State.WITHDRAWN, said, "Think again with that in mind, and propose anew.", by=response.person)


def _edit(batch: Batch, decision: Decision, response: Response, params: dict[str, Any] | None) -> None:
    if params is None:
        raise Refusal("An edit needs `params`.")
    # The agent's own predicates describe what it proposed, which is no longer what will run.
    said = {name: value for name, value in decision.proposal.items() if name != "expected_effect"}
    kept = {"action": decision.action, "intent": decision.intent, "case": decision.case}
    proposal = said | kept | {"params": params, "after": [str(each) for each in decision.after]}
    edited = draft(decision.agent, proposal, editors=[*decision.editors, response.person_id], gate=decision.gate)
    edited.timeouts = decision.timeouts  # or a backup could not reach their own edit
    edited.supplied, edited.cleared, edited.observed = decision.supplied, decision.cleared, decision.observed
    if edited.fingerprint == decision.fingerprint:
        raise Refusal("The edit changes nothing.")
    if Decision.objects.filter(MAY_HAVE_A_DUPLICATE, fingerprint=edited.fingerprint).exists():
        raise TooLate("The agent has already proposed exactly that, and it is still open. Answer that one.")
    batch.open(edited, by=response.person, note=response.reason)
    decision.superseded_by_id = edited.id
    batch.move(decision, State.SUPERSEDED, f"Edited by {response.person.name}.", by=response.person)


def _undo(batch: Batch, decision: Decision, response: Response) -> None:
    person = response.person
    decision.overruled_at = batch.now
    if not decision.closed:
        batch.move(decision, State.WITHDRAWN, f"Undone by {person.name} before it was sent.", by=person)
        return
    try:
        undo.start(batch, decision, person)
    except ExpressionError as error:
        raise TooLate(f"It cannot be undone from here: {error}.") from None
    decision.undo_until = None
    batch.save(decision)
    batch.note(decision, "response.undo", response.reason, by=person)
    facts = {"person": str(person.id), "channel": str(response.channel)}
    batch.addenda.append(record.addendum(decision, "undo", facts, private={"reason": response.reason}))


@Compiled
def _openings() -> QuerySet[Event, Any]:
    seen = Event.objects.filter(among("decision", "decisions"), kind="packet.opened", person=Given("person"))
    return seen.values_list("decision", "note")


def open_packets(person: Person, decisions: Sequence[Decision]) -> None:
    """Notes that a reviewer is looking, and has a worker read the world again. It decides nothing."""
    if not (waiting := [each for each in decisions if each.state in WITH_PEOPLE]):
        return
    with only_to_note([each.id for each in waiting]) as batch:
        seen = set(_openings(decisions=batch.decisions, person=person.id))
        for decision in (each for each in batch.decisions.values() if each.state in WITH_PEOPLE):
            if (decision.id, decision.digest) not in seen:
                batch.note(decision, "packet.opened", decision.digest, by=person)
            if not decision.lease:
                batch.wait(decision, batch.now)
    for each in waiting:
        each.next_action_at, each.lease = batch.decisions[each.id].next_action_at, batch.decisions[each.id].lease
