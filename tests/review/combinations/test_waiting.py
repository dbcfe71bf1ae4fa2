"""Holding replies, time budgets and overload, when something else goes on too."""

from decisions import pacing
from decisions.models import Decision, GatePace
from tests.review.combinations.conftest import look
from tests.support.desk import fresh

HOLDING = {"action": "order.reply", "params": '{"order_id": params.order_id, "text": "We are looking into it."}'}


def test_a_holding_reply_leaves_the_queue_when_its_case_is_decided(desk):
    desk.add_replies()
    desk.change_action("order.refund", holding_reply=HOLDING)
    desk.change_gate(safe_window="PT1S")
    _, decision = desk.refund()

    desk.answer(decision)
    desk.wait(hours=1)

    assert Decision.objects.get(action="order.reply").state == "withdrawn"


def test_a_holding_reply_that_quotes_a_record_goes_once(desk):
    desk.add_replies()
    desk.grant("order.reply")
    quoting = '{"order_id": params.order_id, "text": "We are looking into: " + world.order.note}'
    desk.change_action("order.refund", holding_reply=HOLDING | {"params": quoting})
    desk.change_gate(backup="finance")
    order, decision = desk.refund(order=desk.shop.add_order(note="lamp"))
    desk.wait(hours=4, seconds=1)

    desk.shop.orders[order]["note"] = "the lamp"
    look(desk, decision)
    desk.wait(hours=4, seconds=1)

    assert len(desk.shop.effects(order)) == 1


def test_a_later_refund_on_the_same_order_gets_its_own_holding_reply(desk):
    desk.add_replies()
    desk.grant("order.reply")
    desk.change_action("order.refund", holding_reply=HOLDING)
    desk.change_gate(safe_window="PT1S")
    order, first = desk.refund()
    desk.answer(first, "reject")
    desk.wait(days=20)

    desk.refund(order=order, cents=100)

    assert Decision.objects.filter(action="order.reply").count() == 2


def test_it_becomes_too_slow_even_if_the_provider_is_down_at_that_moment(desk):
    desk.change_gate(safe_window="PT1H")
    order, decision = desk.refund()
    desk.shop.unreadable.add(order)
    desk.wait(hours=1)
    desk.shop.unreadable.clear()

    desk.wait(hours=2, steps=4)

    assert fresh(decision).time_budget["status"] == "too_slow"


def test_a_gate_at_which_everything_expires_is_measured(desk):
    for _ in range(pacing.FEWEST_SAMPLES):
        desk.tag()
    desk.wait(hours=4, seconds=1)

    pacing.measure_what_changed()

    assert GatePace.objects.filter(samples=pacing.FEWEST_SAMPLES).exists()


def send(desk, key, action, given, **fields):
    body = {"action": action, "params": given, "intent": "Help.", **fields}
    return desk.call("bot", "POST", "/decisions", body, key=key).status_code


def test_overload_lets_a_tier_a_message_in(desk):
    desk.add_replies()
    desk.change_gate("messages", capacity=1)
    order, _ = desk.reply("It is on its way.")

    assert send(desk, "a", "order.reply", {"order_id": order, "text": "We will refund you $84."}) == 201


def test_a_request_that_sayso_never_recorded_does_not_get_past_overload(desk):
    desk.change_gate(capacity=1)
    order, _ = desk.tag()
    made_up = {"person_id": "x", "message_ref": "y"}

    assert send(desk, "a", "order.tag", {"order_id": order, "tag": "a"}, requested_by_human=made_up) == 429
