"""What a dispute does to facts and decisions."""

from uuid import UUID

from django.db.models import Q, QuerySet

from connectors.records import facts
from connectors.records.journal import Author
from decisions import access, approvals
from decisions.batch import Batch
from decisions.learning import Lesson
from decisions.models import Decision, Dispute
from decisions.stages import route
from decisions.states import UNCLAIMED, State
from org.models import Fact
from policy.review import RESTS_ON_DISPUTED

CORRECTION_SOURCE = "The answer to a dispute"


def facts_of(dispute: Dispute) -> QuerySet[Fact]:
    """The disputed fact, or what was noted from the disputed action."""
    if dispute.fact_id:
        return Fact.objects.filter(id=dispute.fact_id)
    return facts.named_by(dispute.tenant_id, dispute.person.email, str(dispute.decision_id))


def decisions_touched(dispute: Dispute) -> list[UUID]:
    """Those to lock: the disputed action, what is to follow it, and what rests on the facts."""
    waiting = Decision.objects.filter(tenant=dispute.tenant_id, closed_at=None, state__in=UNCLAIMED)
    ids = set(waiting.filter(fact_uses__fact__in=facts_of(dispute)).values_list("id", flat=True))
    if dispute.decision_id:
        theirs = access.about(dispute.person).filter(closed_at=None, id__gt=dispute.decision_id)
        ids |= {dispute.decision_id, *(each.id for each in theirs.only("proposal") if _follows(each, dispute))}
    return list(ids)


def withhold(batch: Batch, dispute: Dispute) -> None:
    facts_of(dispute).update(withheld=True)
    for decision in _waiting(batch):
        if _follows(decision, dispute):
            batch.move(decision, State.WITHDRAWN, "The person disputes the action that this follows.")
            continue
        if given := approvals.live(batch, decision):
            approvals.void(batch, given)
            batch.note(decision, "approval.voided", RESTS_ON_DISPUTED)
        if given or decision.state == State.READY:
            route.ask_a_person(batch, decision, RESTS_ON_DISPUTED)
        _check_again(batch, decision)


def release(batch: Batch, dispute: Dispute) -> None:
    """A fact stays withheld while another dispute covers it, as one of the action that it came from may."""
    others = Dispute.objects.filter(person=dispute.person, state__in=(Dispute.State.OPEN, Dispute.State.CORRECTED))
    covered = list(others.exclude(id=dispute.id).values_list("fact", "decision"))
    actions = [str(action) for _, action in covered if action]
    still = Q(id__in=[fact for fact, _ in covered if fact]) | Q(key__in=actions) | Q(source__in=actions)
    facts_of(dispute).exclude(still).update(withheld=False)
    for decision in _waiting(batch):
        _check_again(batch, decision)


def correct(batch: Batch, dispute: Dispute, note: str, replacement: str) -> None:
    author = Author(dispute.tenant_id, batch.now, key=str(dispute.id))
    facts.retract(author, facts_of(dispute), note)
    if replacement:
        by = dispute.resolver.name
        facts.annotate(author, dispute.person.email, replacement, source=CORRECTION_SOURCE, by=by, retracts=None)
    if dispute.decision_id and (decision := batch.decisions[dispute.decision_id]).succeeded:
        decision.outcome = "negative"
        batch.wait(decision, None)
        if not decision.erased_at:  # too little is left of it to learn from
            batch.lessons.append((decision, Lesson.WENT_WRONG))


def _waiting(batch: Batch) -> list[Decision]:
    return [each for each in batch.decisions.values() if each.state in UNCLAIMED and each.is_stoppable]


def _check_again(batch: Batch, decision: Decision) -> None:
    if decision.state != State.NEEDS_EVIDENCE:  # it is checked when the agent sends it back
        batch.wait(decision, batch.now)


def _follows(decision: Decision, dispute: Dispute) -> bool:
    return dispute.decision_id is not None and decision.proposal.get("follows") == str(dispute.decision_id)
