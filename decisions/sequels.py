"""What Sayso proposes because an action's definition says so: after its success, or in its place."""

from typing import Any
from uuid import uuid4

from django.db.models import Q

from decisions import attention
from decisions.batch import Batch
from decisions.models import Decision, Escalation, HumanRequest
from decisions.states import Block, Part
from decisions.stopgaps import open_unless_there
from org.models import Person, Role
from policy.describe import Substitute
from policy.expressions import ANY_NAME, ExpressionError, Scope, expression

_VOUCHED_FOR = ("self_confidence", "what_would_make_me_wrong", "urgency")


def follow_up(batch: Batch, decision: Decision, values: Scope) -> None:
    """What follows a reversal shares its authority. Anything else meets policy like any proposal."""
    definition = batch.action(decision).definition
    if Block.RESTORED in decision.blocked_by:
        following = ", ".join(sequel.action for sequel in definition.then)
        batch.alert_about(
            decision,
            Escalation.Kind.REPAIR,
            f"It was done. Sayso was restored, and can't tell if {following} followed it.",
        )
        return
    fields: dict[str, Any] = {"parent_id": decision.id, "part": Part.NOTICE} if decision.is_repair else {}
    said = {name: decision.proposal[name] for name in _VOUCHED_FOR if name in decision.proposal}
    said |= {"intent": f"Follow “{definition.title}”.", "follows": str(decision.id)}
    for sequel in definition.then:
        try:
            if sequel.when is None or expression(sequel.when, ANY_NAME).holds(values):
                params = expression(sequel.params, ANY_NAME).value(values, dict)
                open_unless_there(batch, decision, said | {"action": sequel.action, "params": params}, **fields)
        except ExpressionError as error:
            batch.alert_about(
                decision, Escalation.Kind.REPAIR, f"It was done, but {sequel.action} could not follow it: {error}."
            )


def hand_to_a_person(batch: Batch, refused: Decision, substitute: Substitute, why: str) -> None:
    """It goes to whoever asked for the undo, or else to the manager."""
    people = Person.objects.filter(tenant=refused.tenant_id, active=True)
    manager = attention.addressee(batch.book(refused), refused, Escalation.Kind.REPAIR)
    candidates = (Q(id=refused.proposal.get("undone_by")), Q(email=manager), Q(roles__contains=[Role.OWNER]))
    person = next(found for each in candidates if (found := people.filter(each).order_by("email").first()))
    text = f"Sayso raised this, because “{batch.action(refused).definition.title}” was not possible. {why}"
    request_id = uuid4()
    proposal = {
        "action": substitute.action,
        "params": substitute.params,
        "intent": text,
        "follows": str(refused.id),
        "requested_by_human": {"person_id": str(person.id), "message_ref": str(request_id), "raised_by": "sayso"},
    }
    if open_unless_there(batch, refused, proposal):
        HumanRequest.objects.create(
            id=request_id, tenant_id=refused.tenant_id, person=person, action=substitute.action, text=text, at=batch.now
        )
