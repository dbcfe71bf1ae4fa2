"""What a decision costs in statements and provider calls, and that the savings lose nothing."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from decisions import turns
from decisions.engine import Engine
from decisions.models import Decision, TargetHold
from decisions.states import Block
from receipts.reading import is_intact, opened
from tests.support.desk import SURE, fresh


def statements(work):
    with CaptureQueriesContext(connection) as captured:
        work()
    return len([each for each in captured if "SAVEPOINT" not in str(each["sql"])])


def propose_tags(desk, count):
    params = [{"order_id": desk.shop.add_order(), "tag": "late"} for _ in range(count)]
    proposals = [{"key": each["order_id"], "action": "order.tag", "params": each, "intent": "Tag."} for each in params]
    body = {"proposals": [each | SURE for each in proposals]}
    assert desk.call("bot", "POST", "/decisions/batch", body).status_code == 200


def next_turn(calls):
    for call in calls:
        call.result = call.run()
    [batch] = turns.finish(calls)
    return batch.calls


def see_through():
    [picked] = turns.pick(32)
    calls = picked.calls
    while calls:
        calls = next_turn(calls)


def test_what_runs_alone_costs_the_same_few_statements_for_one_as_for_many(desk):
    desk.earn()

    for count in (1, 6):
        assert statements(lambda count=count: propose_tags(desk, count)) == 3
        assert statements(see_through) <= 38

    assert Decision.objects.filter(state="verified", asked=False).count() == 7


def test_a_reviewer_reads_and_approves_in_few_statements(desk):
    _, decision = desk.refund()
    desk.call("lead", "GET", f"/decisions/{desk.refund()[1].id}")

    assert statements(lambda: desk.call("lead", "GET", f"/decisions/{decision.id}")) <= 6
    assert statements(lambda: desk.respond(decision, "approve")) <= 7
    assert fresh(decision).state == "ready"


def test_what_runs_alone_is_read_and_checked_once_under_its_hold(desk, monkeypatch):
    desk.earn()
    reads, real = [], desk.shop._read
    monkeypatch.setattr(desk.shop, "_read", lambda path: reads.append(path) or real(path))
    order = desk.shop.add_order()
    first, second = (desk.submit("order.tag", {"order_id": order, "tag": tag}, **SURE) for tag in "ab")

    [picked] = turns.pick(32)
    assert [hold.decision_id for hold in TargetHold.objects.all()] == [first.id]
    writes = next_turn(picked.calls)
    assert [fresh(each).state for each in (first, second)] == ["executing", "ready"]
    next_turn(next_turn(writes))
    desk.work()

    receipts = [fresh(each).receipt for each in (first, second)]
    assert [len(opened(each)["prechecks"]) for each in receipts] == [1, 2]
    assert all(map(is_intact, receipts))
    assert (len(reads), desk.shop.orders[order]["tags"]) == (2 + 3, ["a", "b"])


def test_one_that_goes_to_a_person_after_all_gives_its_target_back(desk):
    desk.earn()
    desk.switch("CONFIRM_ALL")

    _, decision = desk.tag(**SURE)

    assert decision.state == "awaiting_human"
    assert not TargetHold.objects.exists()


def test_a_change_made_while_a_call_is_out_is_seen(desk):
    desk.earn()
    order = desk.shop.add_order()
    decision = desk.submit("order.tag", {"order_id": order, "tag": "late"}, **SURE)
    [picked] = turns.pick(1)

    Decision.objects.filter(pk=decision.pk).update(blocked_by=[Block.SECURITY])

    assert next_turn(picked.calls) == []
    assert (fresh(decision).state, desk.shop.requests(order)) == ("awaiting_human", [])


def test_large_proposals_share_fewer_transactions(desk, monkeypatch):
    decisions = [desk.submit("order.tag", {"order_id": desk.shop.add_order(), "tag": "x" * 600}) for _ in range(3)]
    monkeypatch.setattr(turns, "LOT_BYTES", 1_000)
    [picked] = turns.pick(32)
    for call in picked.calls:
        call.result = call.run()

    assert [len(batch.decisions) for batch in turns.finish(picked.calls)] == [2, 1]
    assert {fresh(each).state for each in decisions} == {"awaiting_human"}


def write_and_read_back(desk):
    """Both are made, as the engine makes them, and neither result is stored yet."""
    desk.earn()
    order = desk.shop.add_order()
    decision = desk.submit("order.tag", {"order_id": order, "tag": "late"}, **SURE)
    [picked] = turns.pick(1)
    [write] = next_turn(picked.calls)
    Engine()._make(write)
    return order, decision, write, write.followed_by


@pytest.mark.parametrize("together", [True, False])
def test_a_read_back_leaves_straight_after_the_write_and_may_share_its_commit(desk, together):
    order, decision, write, read = write_and_read_back(desk)

    for calls in [[read, write]] if together else [[write], [read]]:
        [batch] = turns.finish(calls)
        assert batch.calls == []

    receipt = opened(fresh(decision).receipt)
    moves = [event["kind"].removeprefix("decision.") for event in receipt["events"]]
    assert moves == ["proposed", "executing", "verifying", "verified"]
    assert (receipt["attempts"][0]["outcome"], len(desk.shop.effects(order))) == ("APPLIED", 1)


def test_a_read_back_counts_for_nothing_until_the_write_is_stored_in_time(desk):
    order, decision, write, read = write_and_read_back(desk)

    list(turns.finish([read]))
    assert fresh(decision).state == "executing"
    desk.skip(minutes=5)
    list(turns.pick(1))
    list(turns.finish([write, read]))

    assert not fresh(decision).closed
    desk.wait(minutes=1, steps=2)
    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("verified", 1)
