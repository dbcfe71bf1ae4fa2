"""The steps of a dispute. Each commits with its entry in the thread and its receipt."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from connectors.records import journal
from decisions import wakeups
from decisions.batch import Batch
from decisions.disputes import access, effects
from decisions.models import Decision, Dispute, DisputeEntry
from decisions.refusals import NotAllowed, Refusal, TooLate
from decisions.transactions import locked
from org.models import Fact, Person
from receipts.chain import Entry, Personal

TIME_TO_ANSWER = timedelta(days=7)
TIME_TO_APPEAL = timedelta(days=14)
DOUBLE_TAP = timedelta(minutes=1)
LONGEST_TEXT = 4_000
MOST_A_DAY = 20
MOST_REPLIES = 100  # by each side
MOST_AT_ONCE = 100
UNANSWERED = "Nobody answered in time, so the objection is accepted."

Kind = DisputeEntry.Kind
State = Dispute.State


def open_dispute(person: Person, matter: Fact | Decision, text: str) -> Dispute:
    """A matter is disputed once, so a repeat gives the same dispute."""
    fact, decision = (matter, None) if isinstance(matter, Fact) else (None, matter)
    if not (person.facts if fact else access.actions_about(person)).filter(id=matter.id).exists():
        raise NotAllowed("You can dispute only what is about you.")
    dispute = Dispute(tenant_id=person.tenant_id, person=person, fact=fact, decision=decision)
    with _changing(dispute) as batch:
        own = Dispute.objects.filter(person=person)
        if earlier := own.filter(fact=fact, decision=decision).exclude(state=State.WITHDRAWN).first():
            return earlier
        if own.filter(opened_at__gt=batch.now - timedelta(days=1)).count() >= MOST_A_DAY:
            raise Refusal(f"You can open {MOST_A_DAY} disputes a day.")
        if (resolver := access.first_resolver(person)) is None:
            raise TooLate("Nobody else here can answer: you have no manager, and there is no other owner or admin.")
        dispute.opened_at = batch.now
        _hand_to(dispute, resolver, batch.now)
        effects.withhold(batch, dispute)
        _record(batch, dispute, Kind.OPENED, person, text)
    return dispute


def reply(person: Person, dispute: Dispute, text: str) -> None:
    with _changing(dispute) as batch:
        _check(dispute, person.id in (dispute.person_id, dispute.resolver_id))
        own = dispute.entries.filter(author=person, kind=Kind.REPLIED)
        if own.filter(text=text, at__gt=batch.now - DOUBLE_TAP).exists():
            return
        if own.count() >= MOST_REPLIES:
            raise Refusal(f"You can reply {MOST_REPLIES} times in one dispute.")
        _record(batch, dispute, Kind.REPLIED, person, text)


def correct(person: Person, dispute: Dispute, text: str, replacement: str = "") -> None:
    """The resolver agrees. `replacement` is noted as a fact in place of the wrong one."""
    with _changing(dispute) as batch:
        _check(dispute, person.id == dispute.resolver_id)
        _correct(batch, dispute, person, text, replacement)


def let_stand(person: Person, dispute: Dispute, text: str) -> None:
    with _changing(dispute) as batch:
        _check(dispute, person.id == dispute.resolver_id)
        dispute.state, dispute.closed_at = State.STANDS, batch.now
        effects.release(batch, dispute)
        _record(batch, dispute, Kind.STANDS, person, text)


def withdraw(person: Person, dispute: Dispute, text: str = "") -> None:
    """Withdrawing an appeal leaves the first answer standing."""
    with _changing(dispute) as batch:
        _check(dispute, person.id == dispute.person_id)
        dispute.state, dispute.closed_at = State.STANDS if dispute.appealed else State.WITHDRAWN, batch.now
        effects.release(batch, dispute)
        _record(batch, dispute, Kind.WITHDRAWN, person, text)


def appeal_ends(dispute: Dispute, now: datetime) -> datetime | None:
    """None if it cannot be appealed."""
    if dispute.state != State.STANDS or dispute.appealed or dispute.closed_at is None:
        return None
    return ends if (ends := dispute.closed_at + TIME_TO_APPEAL) > now else None


def appeal(person: Person, dispute: Dispute, text: str) -> None:
    with _changing(dispute) as batch:
        if person.id != dispute.person_id:
            raise NotAllowed("Only the person whom it is about can appeal.")
        if not appeal_ends(dispute, batch.now):
            raise TooLate(f"An answer can be appealed once, within {TIME_TO_APPEAL.days} days.")
        if (owner := access.next_resolver(person, after=dispute.resolver)) is None:
            raise TooLate("There is no owner or admin but you to appeal to.")
        dispute.state, dispute.closed_at, dispute.appealed = State.OPEN, None, True
        _hand_to(dispute, owner, batch.now, is_last_call=True)
        effects.withhold(batch, dispute)
        _record(batch, dispute, Kind.APPEALED, person, text)


def attend_to_overdue() -> None:
    """One whose resolver missed the deadline, or has left, goes to an owner. A second miss goes the person's way."""
    stalled = Dispute.objects.filter(Q(due_at__lte=timezone.now()) | Q(resolver__active=False), state=State.OPEN)
    for dispute in stalled.order_by("due_at")[:MOST_AT_ONCE]:
        with _changing(dispute) as batch:
            if not stalled.filter(id=dispute.id).exists():
                continue
            was, owner = dispute.resolver, access.next_resolver(dispute.person, after=dispute.resolver)
            if owner is None or (dispute.is_last_call and was.active):
                _correct(batch, dispute, None, UNANSWERED)
                continue
            _hand_to(dispute, owner, batch.now, is_last_call=True)
            why = "The deadline was missed" if was.active else "Whoever had it has left"
            _record(batch, dispute, Kind.PASSED_ON, None, f"{why}, so there are {TIME_TO_ANSWER.days} more days.")


@contextmanager
def _changing(dispute: Dispute) -> Iterator[Batch]:
    """Takes its turn with every write of a fact, and holds the decisions so that none is claimed meanwhile."""
    with journal.writing(dispute.tenant_id):
        if not dispute._state.adding:
            dispute.refresh_from_db()
        with locked(effects.decisions_touched(dispute)) as batch:
            yield batch
        if batch.leaves_work:
            wakeups.after_commit()


def _check(dispute: Dispute, is_theirs: bool) -> None:
    if not is_theirs:
        raise NotAllowed("That is not yours to do in this dispute.")
    if not dispute.is_open:
        raise TooLate("This dispute has closed, so that was not recorded.")


def _hand_to(dispute: Dispute, resolver: Person, now: datetime, *, is_last_call: bool = False) -> None:
    dispute.resolver, dispute.due_at, dispute.is_last_call = resolver, now + TIME_TO_ANSWER, is_last_call


def _correct(batch: Batch, dispute: Dispute, by: Person | None, text: str, replacement: str = "") -> None:
    dispute.state, dispute.closed_at = State.CORRECTED, batch.now
    try:
        effects.correct(batch, dispute, text, replacement)
    except journal.Refused as refusal:
        raise Refusal(str(refusal)) from None
    _record(batch, dispute, Kind.CORRECTED, by, text, replacement=replacement)


def _record(batch: Batch, dispute: Dispute, kind: Kind, author: Person | None, text: str, **more: str) -> None:
    if len(text) > LONGEST_TEXT or not (text.strip() or kind == Kind.WITHDRAWN):
        raise Refusal(f"Say why, in at most {LONGEST_TEXT:,} characters.")
    matter = dispute.fact_id or dispute.decision_id
    details = {"person": dispute.person.email, "text": text, **more}
    body = {
        "dispute_id": str(dispute.id),
        "fact_id" if dispute.fact_id else "decision_id": str(matter),
        "step": str(kind),
        "by": str(author.id) if author else None,
        "resolver": str(dispute.resolver_id),
        "due_at": dispute.due_at.isoformat(),
        "details": Personal(details, (f"person:{dispute.person.email}",)),
    }
    receipt = Entry(dispute.tenant_id, "correction" if kind == Kind.CORRECTED else "dispute", body, ref=matter)
    batch.addenda.append(receipt)
    dispute.save()
    dispute.entries.create(kind=kind, author=author, text=text, at=batch.now, receipt_id=receipt.id)
