"""People end what a restore imposed: on one decision, and on their tenant."""

from django.utils import timezone

from decisions.batch import Batch
from decisions.models import Decision, Response
from decisions.restoring.doubts import SEEN
from decisions.states import Block, State
from org.models import Person
from policy.models import Restore
from receipts.chain import Entry, Personal, seal


def may_go_on(decision: Decision) -> bool:
    """Not past a sign that it happened, a stop, or a rejection that awaited its ruling."""
    is_opposed = Block.STOPPED in decision.blocked_by or decision.responses.filter(kind=Response.Kind.REJECT).exists()
    return not (decision.verification.get(SEEN) or is_opposed)


def go_on(batch: Batch, decision: Decision, person: Person, note: str) -> None:
    """It keeps its effect key, so a provider that remembers keys covers for a person who is mistaken."""
    decision.uncertain, decision.finding = False, ""
    decision.blocked_by = [each for each in decision.blocked_by if each != Block.RESTORED]
    batch.move(decision, State.PROPOSED, f"{person.name} found that it had not happened: {note}", by=person)


def trust_again(person: Person, note: str) -> None:
    """Call it inside `store.changing_controls`."""
    now = timezone.now()
    Restore.objects.filter(tenant=person.tenant_id, reviewed_at=None).update(reviewed_at=now)
    body = {"person": str(person.id), "note": Personal(note, ())}
    seal([Entry(person.tenant_id, "restore_reviewed", body)], now=now)
