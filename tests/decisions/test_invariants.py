"""What the database itself refuses."""

import pytest
from django.db import DatabaseError, transaction
from django.utils import timezone

from decisions.models import Attempt, Decision, Event, Precheck, Response, Snapshot
from decisions.states import CLOSED, NEXT, State
from tests.support.provider import Fault


def refused(problem, change):
    with pytest.raises(DatabaseError, match=problem), transaction.atomic():
        change()


def attempt_on(decision, **precheck):
    now = timezone.now()
    fields = {"verdict": "ROUTE_PROPOSE", "policy_class": "PROPOSE_CONFIRM", "digest": decision.digest, "at": now}
    row = Precheck.objects.create(
        decision=decision, revision=1, quorum=1, sources={}, inputs={}, result={}, **fields | precheck
    )
    return Attempt.objects.create(decision=decision, number=1, precheck=row, before={}, started_at=now)


def update(decision, **fields):
    return lambda: Decision.objects.filter(pk=decision.pk).update(**fields)


def test_i1_an_attempt_needs_a_used_approval_of_the_same_digest(desk):
    _, decision = desk.refund()
    refused("not authorized", lambda: attempt_on(decision))
    desk.respond(decision, "approve")
    refused("not authorized", lambda: attempt_on(decision))

    Response.objects.update(used_at=timezone.now())

    refused("not authorized", lambda: attempt_on(decision, digest="another"))
    assert attempt_on(decision)


def test_i2_nothing_reserved_for_people_is_ever_attempted(desk):
    _, decision = desk.refund()

    refused("only a person", lambda: attempt_on(decision, verdict="EXECUTE", policy_class="HUMAN_ONLY"))


def test_i3_an_attempt_needs_a_precheck_of_its_own_and_the_class_never_falls(desk):
    _, decision = desk.refund()

    refused("no precheck at the claim", lambda: attempt_on(decision, verdict="EXECUTE", at=decision.created_at))
    refused("the class may only rise", update(decision, policy_class="AUTONOMOUS"))


def test_i5_nothing_is_verified_without_a_read_back(desk):
    _, decision = desk.refund(Fault.ACK_ONLY)
    desk.answer(decision)
    receipt = desk.propose("nothing", {}).receipt

    refused("only a read back verifies", update(decision, state="verified", receipt=receipt, closed_at=timezone.now()))


def test_i6_nothing_closes_without_a_receipt_and_history_cannot_be_changed(desk):
    _, decision = desk.refund()

    refused("closes with its receipt", update(decision, state="rejected", closed_at=timezone.now()))
    refused("Cannot update", lambda: Event.objects.update(note="rewritten"))
    refused("Cannot update", lambda: Precheck.objects.update(verdict="EXECUTE"))
    refused("Cannot update or delete", Snapshot.objects.all().delete)


def test_a_move_outside_the_state_table_is_refused(desk):
    _, decision = desk.refund()

    refused("illegal transition", update(decision, state="executing"))
    refused("always due", update(decision, next_action_at=None))


def test_an_open_decision_has_no_mark_of_a_closed_one(desk):
    _, decision = desk.refund()
    receipt = desk.propose("nothing", {}).receipt

    refused("closes with its receipt", update(decision, closed_at=timezone.now()))
    refused("closes with its receipt", update(decision, receipt=receipt))
    refused("only a closed decision is erased", update(decision, erased_at=timezone.now()))
    refused("only a closed decision is erased", update(decision, struck_at=timezone.now()))


def test_an_unknown_outcome_cannot_return_to_its_gate(desk):
    _, decision = desk.refund(Fault.LOSE_REQUEST, action="order.refund_keyless")
    desk.answer(decision)
    desk.wait(minutes=2, steps=4)

    refused("unknown is never forgotten", update(decision, state="awaiting_human", next_action_at=timezone.now()))
    refused("stays unknown", update(decision, uncertain=False))


def test_every_state_can_be_reached_and_can_end():
    def reachable(start):
        found = [start]
        for state in found:
            found += NEXT.get(state, set()) - set(found)
        return set(found)

    assert reachable(State.PROPOSED) == set(State)
    assert all(reachable(state) & set(CLOSED) for state in NEXT)
