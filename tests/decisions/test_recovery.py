"""Dead workers, failed commits, slow providers and bad rows."""

import time

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from decisions import engine, faults, turns
from decisions.engine import Engine
from decisions.models import Attempt, Decision, Escalation
from tests.support.desk import fresh
from tests.support.provider import Fault
from tests.support.racing import in_thread


def one_turn(calls=None):
    """Picks, or makes these calls and takes their results. Dropping what it returns is a worker's death."""
    for call in calls or ():
        call.result = call.run()
    batches = turns.finish(calls) if calls else turns.pick(100)
    return [call for batch in batches for call in batch.calls]


def failing(error):
    def fail():
        raise error

    return fail


def test_a_worker_that_dies_before_its_claim_loses_only_time(desk):
    order, decision = desk.refund(action="order.refund_keyless")
    desk.respond(decision, "approve")
    one_turn()

    desk.wait(seconds=25)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("verified", 1)


def test_a_worker_that_dies_after_sending_is_noticed_within_the_timeout_and_thirty_seconds(desk):
    order, decision = desk.refund(action="order.refund_keyless")
    desk.respond(decision, "approve")
    [write] = one_turn(one_turn())
    write.run()

    desk.wait(seconds=5)
    assert fresh(decision).state == "executing"
    desk.wait(seconds=29)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("verified", 1)


def test_a_silent_workers_write_is_not_resent_on_a_lookup_alone(desk):
    write = {"method": "POST", "path": "/orders/{params.order_id}/refunds?key={key}", "body": "params"}
    desk.change_action("order.refund_keyless", write=write, lookup={"path": "/effects/{key}", "settles": "PT1M"})
    order, decision = desk.refund(action="order.refund_keyless")
    desk.respond(decision, "approve")
    one_turn(one_turn())

    desk.wait(minutes=5, steps=10)

    assert (fresh(decision).state, desk.shop.requests(order)) == ("failed_safe", [])


def test_a_silent_workers_write_is_resent_under_a_key_that_is_honoured(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    one_turn(one_turn())

    desk.wait(minutes=1, steps=6)

    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("verified", 1)


def test_a_read_that_went_stale_in_a_paused_worker_claims_nothing(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    [read] = one_turn()
    read.result = read.run()
    desk.skip(seconds=15)
    desk.shop.orders[order]["status"] = "cancelled"

    [batch] = turns.finish([read])
    desk.work()

    assert (batch.calls, fresh(decision).state, desk.shop.requests(order)) == ([], "withdrawn", [])


@pytest.mark.django_db(transaction=True)
def test_t10_nothing_is_sent_when_the_claim_cannot_commit(desk, monkeypatch):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    monkeypatch.setattr("decisions.loop.DATABASE_PATIENCE_S", 1)

    def lose_the_database_at_the_claim():
        if Attempt.objects.exists():
            connection.connection.close()

    with faults.armed("batch.flushed", lose_the_database_at_the_claim):
        desk.work()

    assert (fresh(decision).state, Attempt.objects.count(), desk.shop.requests(order)) == ("ready", 0, [])
    desk.wait(seconds=25)
    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("verified", 1)


@pytest.mark.django_db(transaction=True)
def test_t10_a_decision_stays_open_until_its_receipt_is_sealed(desk, monkeypatch):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    monkeypatch.setattr("decisions.loop.DATABASE_PATIENCE_S", 1)

    with faults.armed("record.sealing", failing(OperationalError())):
        desk.work()

    # The write's result is lost too, if it shared a commit with the read-back's.
    assert fresh(decision).state in ("executing", "verifying") and fresh(decision).receipt is None
    desk.wait(minutes=2, steps=2)
    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("verified", 1)


def test_one_bad_row_holds_up_no_other_and_reaches_attention(desk):
    (_, bad), (order, good) = desk.refund(), desk.refund()
    desk.respond(bad, "approve")
    desk.respond(good, "approve")
    Decision.objects.filter(pk=bad.pk).update(proposal=["not what it should be"])

    for _ in range(3):
        desk.engine.wake()
        desk.skip(seconds=10)

    assert (fresh(good).state, len(desk.shop.effects(order))) == ("verified", 1)
    assert Escalation.objects.get(kind="stuck").decision == bad


@pytest.mark.django_db(transaction=True)
def test_a_provider_that_hangs_cannot_take_every_thread(desk, monkeypatch):
    for name, value in (("THREADS", 6), ("BATCH_SIZE", 2), ("BUSY_CONNECTION", 2)):
        monkeypatch.setattr(engine, name, value)
    desk.file["connections"]["keyless"]["timeout"] = "PT30S"
    desk.apply()
    slow = [desk.refund(Fault.HANG, action="order.refund_keyless")[1] for _ in range(7)]
    _, quick = desk.refund()
    for decision in (*slow, quick):
        desk.respond(decision, "approve")

    worker = in_thread(Engine().wake)
    for _ in range(200):
        if fresh(quick).closed:
            break
        time.sleep(0.05)
    states = fresh(quick).state, {fresh(decision).state for decision in slow}
    while not worker.done():
        desk.shop.release()
        time.sleep(0.05)

    assert states == ("verified", {"executing", "ready"})
    assert {fresh(decision).state for decision in slow} == {"verified"}


def test_a_stopping_worker_sees_its_calls_through_and_takes_no_more(desk, monkeypatch):
    monkeypatch.setattr(engine, "BATCH_SIZE", 1)
    decisions = [desk.refund()[1] for _ in range(2)]
    for decision in decisions:
        desk.respond(decision, "approve")

    with faults.armed("pick.locked", desk.engine.stop):
        desk.work()

    assert [fresh(decision).state for decision in decisions] == ["verified", "ready"]


def test_a_batch_costs_the_same_statements_however_many_it_holds(desk):
    def statements(count):
        proposals = [
            {"key": f"{count}-{n}", "action": "order.refund", "intent": "Refund."}
            | {"params": {"order_id": desk.shop.add_order(), "cents": 1}}
            for n in range(count)
        ]
        with CaptureQueriesContext(connection) as proposing:
            desk.call("bot", "POST", "/decisions/batch", {"proposals": proposals})
        proposing = len(proposing)
        with CaptureQueriesContext(connection) as checking:
            one_turn(one_turn())
        checking = len(checking)
        for decision in Decision.objects.filter(state="awaiting_human"):
            desk.respond(decision, "approve")
        with CaptureQueriesContext(connection) as acting:
            one_turn(one_turn(one_turn(one_turn())))
        acting = len(acting)
        assert not Decision.objects.exclude(state="verified")
        return proposing, checking, acting

    statements(1)  # compiles the rulebook

    assert statements(2) == statements(30)


def test_a_late_acknowledgement_stops_a_resend_that_comes_back_with_it(desk):
    _, decision = desk.refund(Fault.ACCEPT_LATER)
    desk.respond(decision, "approve")
    [write] = one_turn(one_turn())
    sent = write.run()
    write.run = lambda: sent  # and then its worker pauses
    desk.skip(seconds=26)
    one_turn()
    one_turn(one_turn())
    desk.skip(seconds=2)
    [read_for_the_resend] = one_turn(one_turn())

    one_turn([read_for_the_resend, write])

    assert [attempt.outcome for attempt in decision.attempts.all()] == ["PENDING"]
