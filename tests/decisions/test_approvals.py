"""What an approval covers, and what voids it."""

from contextlib import closing
from datetime import timedelta

from decisions.models import Escalation
from receipts.canonical import digest
from receipts.reading import is_intact, opened
from tests.support.desk import fresh
from tests.support.provider import Provider


def test_t02_an_approved_refund_is_paid_once_and_sealed(desk):
    order, decision = desk.refund()
    assert (decision.state, desk.shop.requests(order)) == ("awaiting_human", [])

    decision = desk.answer(decision)

    assert [write.body for write in desk.shop.effects(order)] == [{"order_id": order, "cents": 4_000}]
    assert is_intact(decision.receipt)
    receipt = opened(decision.receipt)
    assert [event["kind"] for event in receipt["events"] if event["kind"].startswith("decision.")] == [
        f"decision.{state}" for state in ("proposed", "awaiting_human", "ready", "executing", "verifying", "verified")
    ]
    [approval] = receipt["human"]["responses"]
    assert approval["details"]["digest"] == receipt["prechecks"][-1]["details"]["digest"] == decision.digest
    assert (approval["who"]["email"], approval["channel"]) == (desk.email("lead"), "api")


def test_t05_an_approval_is_void_once_the_request_changes(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    doubled = {"method": "POST", "path": "/orders/{params.order_id}/refunds", "body": '{"cents": amount * 2}'}
    desk.change_action("order.refund", write=doubled)

    desk.work()

    again = fresh(decision)
    assert (again.state, desk.shop.requests(order)) == ("awaiting_human", [])
    assert {"path": "request.body.cents", "before": 4_000, "after": 8_000} in again.changes
    assert desk.respond(decision, "approve").status_code == 409


def test_t05_an_approval_does_not_carry_over_to_an_edit(desk):
    order, decision = desk.refund(cents=200_000)
    desk.answer(decision)

    edited = desk.answer(decision, "edit", "colleague", params={"order_id": order, "cents": 9_000}).superseded_by

    assert (edited.state, edited.quorum, desk.shop.requests(order)) == ("awaiting_human", 1, [])
    desk.answer(edited, who="colleague")
    assert desk.shop.orders[order]["refunded"] == 9_000


def test_a_new_address_voids_an_approval(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    with closing(Provider()) as elsewhere:
        elsewhere.orders[order] = desk.shop.orders[order]
        desk.apply(connections={"shop": {"kind": "http", "base_url": elsewhere.url}})

        desk.work()

        assert (fresh(decision).state, elsewhere.requests(order)) == ("awaiting_human", [])


def test_t07_a_timeout_expires_and_never_approves(desk):
    order, decision = desk.refund()

    desk.skip(hours=4)
    assert desk.respond(decision, "approve").status_code == 409  # even before a worker notices
    desk.work()

    assert (fresh(decision).state, desk.shop.requests(order)) == ("expired", [])
    assert opened(fresh(decision).receipt)["human"]["responses"] == []


def test_t07_a_timeout_goes_to_the_backup_twice_and_then_expires(desk):
    desk.apply(gates={"desk": {"reviewers": "leads", "backup": "finance", "expiry": "PT1H"}})
    (order, answered), (_, ignored) = desk.refund(), desk.refund()
    assert desk.respond(answered, "approve", "accountant").status_code == 404

    desk.wait(hours=1)
    assert Escalation.objects.filter(kind="overdue", settled_at=None).count() == 2
    assert desk.answer(answered, who="accountant").state == "verified"
    desk.wait(hours=1)
    assert fresh(ignored).state == "awaiting_human"
    desk.wait(hours=1)

    assert (fresh(ignored).state, len(desk.shop.effects(order))) == ("expired", 1)
    assert not Escalation.objects.filter(settled_at=None)


def test_t13_an_unrelated_change_keeps_the_approval(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    desk.shop.orders[order]["note"] = "Gift wrapped."
    desk.apply(rules=[{"id": "no-tags", "actions": ["order.tag"], "class": "DENY", "reason": "No."}])
    desk.change_action("order.untag", title="Take a tag off")

    desk.work()

    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("verified", 1)


def test_t17_a_cancelled_order_is_withdrawn_at_the_claim(desk):
    order, decision = desk.refund()
    desk.shop.orders[order]["status"] = "cancelled"

    decision = desk.answer(decision)

    assert (decision.state, decision.reasons) == ("withdrawn", ["The order was not delivered."])
    assert desk.shop.requests(order) == []


def test_t17_opening_the_packet_reads_the_world_again(desk):
    order, decision = desk.refund()
    desk.shop.orders[order]["refunded"] = 500

    desk.call("lead", "GET", f"/decisions/{decision.id}")
    desk.work()

    again = fresh(decision)
    assert again.changes == [{"path": "world.order.refunded", "before": 0, "after": 500}]
    assert again.deadline == decision.deadline
    assert desk.respond(decision, "approve").status_code == 409
    receipt = opened(desk.answer(again).receipt)
    first, last = (receipt["prechecks"][place]["details"]["sources"]["order"]["hash"] for place in (0, -1))
    assert (receipt["state"], first != last) == ("verified", True)
    assert receipt["details"]["input_hash"] == digest({"order": first})


def test_an_approval_stays_void_when_the_world_changes_back(desk):
    order, decision = desk.refund()
    desk.shop.orders[order]["refunded"] = 500
    desk.answer(decision)
    desk.shop.orders[order]["refunded"] = 0

    desk.call("lead", "GET", f"/decisions/{decision.id}")
    desk.work()

    assert (fresh(decision).state, fresh(decision).digest) == ("awaiting_human", decision.digest)
    assert desk.shop.requests(order) == []


def test_facts_that_keep_changing_stop_for_safety(desk):
    order, decision = desk.refund()

    states = []
    for _ in range(4):
        desk.shop.orders[order]["refunded"] += 1
        states.append(desk.answer(fresh(decision)).state)

    assert states == ["awaiting_human"] * 3 + ["failed_safe"]
    assert (decision.escalations.get().kind, desk.shop.requests(order)) == ("keeps_changing", [])


def test_ec_pipe_003_an_old_observation_is_read_again(desk):
    desk.apply(gates={"desk": {"reviewers": "leads", "expiry": "P5D"}})
    (same_order, same), (gone_order, gone) = desk.refund(), desk.refund()
    desk.wait(days=3)
    desk.shop.orders[gone_order]["status"] = "returned"

    same, gone = desk.answer(same), desk.answer(gone)

    assert (same.state, len(desk.shop.effects(same_order))) == ("verified", 1)
    assert same.read_at - same.created_at >= timedelta(days=3)
    assert (gone.state, desk.shop.requests(gone_order)) == ("withdrawn", [])


def test_t12_a_new_prohibition_withdraws_an_approved_refund(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    desk.apply(rules=[{"id": "freeze", "actions": ["order.*"], "class": "DENY", "reason": "Frozen for the audit."}])

    desk.work()

    assert (fresh(decision).state, fresh(decision).reasons) == ("withdrawn", ["Frozen for the audit."])
    assert desk.shop.requests(order) == []


def test_an_approval_that_waited_too_long_is_asked_for_again(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")

    desk.wait(hours=4, seconds=1)

    assert (fresh(decision).state, desk.shop.requests(order)) == ("awaiting_human", [])
    assert desk.answer(fresh(decision)).state == "verified"


def test_an_approval_lapses_with_the_role(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    desk.change_person("lead", roles=[])

    desk.work()

    assert (fresh(decision).state, desk.shop.requests(order)) == ("awaiting_human", [])


def test_dropping_the_agent_withdraws_what_it_asked_for(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    del desk.file["agents"][0]
    desk.apply()

    desk.work()

    assert (fresh(decision).state, desk.shop.requests(order)) == ("withdrawn", [])


def test_the_second_of_two_identical_refunds_is_not_paid_on_a_packet_that_did_not_show_the_first(desk):
    desk.change_action("order.refund", depends_on=[])
    order, first = desk.refund(case="one")
    _, second = desk.refund(order=order, case="two")
    desk.answer(first)

    again = desk.answer(second)

    assert (again.state, len(desk.shop.effects(order))) == ("awaiting_human", 1)
    assert "already went out" in again.reasons[-1]
    assert desk.answer(again).state == "verified"
