"""A reviewer says whether something that ran alone was right."""

from django.db.models import QuerySet

from decisions import access
from decisions.learning import Lesson
from decisions.models import SpotCheck
from decisions.refusals import AlreadyAnswered, Refusal
from decisions.stages import record
from decisions.transactions import on_request
from org.models import Person

Outcome = SpotCheck.Outcome


def waiting_for(person: Person) -> QuerySet[SpotCheck]:
    return access.spot_checks(person).filter(outcome="").order_by("drawn_at", "decision")


def conclude(person: Person, check: SpotCheck, outcome: Outcome, note: str) -> None:
    """`check` comes from `access.spot_checks`. A fault counts against the agent. It changes no rule."""
    if outcome == Outcome.WRONG and not note.strip():
        raise Refusal("Say what was wrong. It goes on the receipt.")
    with on_request(check.decision_id) as (batch, decision):
        unchecked = SpotCheck.objects.filter(pk=check.pk, outcome="")
        if not unchecked.update(outcome=outcome, person=person, note=note, checked_at=batch.now):
            raise AlreadyAnswered("This has already been checked.")
        batch.note(decision, f"spot_check.{outcome}", note, by=person)
        facts = {"person": str(person.id), "gate": check.gate, "outcome": outcome.value}
        batch.addenda.append(record.addendum(decision, "spot_check", facts, private={"note": note}))
        if outcome == Outcome.WRONG:
            batch.lessons.append((decision, Lesson.WENT_WRONG))
