"""A person says whether feedback to them was useful, which becomes its outcome label."""

from uuid import UUID

from decisions.models import Decision
from decisions.refusals import NotAllowed, TooLate
from decisions.stages import outcome
from decisions.transactions import on_request
from org.models import Person
from policy import store

FAMILY = "feedback"


def is_feedback_to(person: Person, decision: Decision) -> bool:
    if not (decision.succeeded and decision.action_version_id and decision.subject == person.email):
        return False
    return decision.tenant_id == person.tenant_id and store.version(decision.action_version_id).family == FAMILY


def is_unlabelled(decision: Decision) -> bool:
    return decision.outcome in ("", "unknown") and not decision.overruled_at


def rate(person: Person, decision_id: UUID, *, is_useful: bool) -> None:
    label = "positive" if is_useful else "negative"
    with on_request(decision_id) as (batch, decision):
        if not is_feedback_to(person, decision):
            raise NotAllowed("Only feedback that reached you can be marked.")
        if is_unlabelled(decision):
            outcome.label(batch, decision, label, {"said": "useful" if is_useful else "not useful"}, by=person)
        elif decision.outcome != label:
            raise TooLate("That feedback already has its mark, or was taken back.")
