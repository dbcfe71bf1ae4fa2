"""Nothing in a message goes out unread because of how it is worded or laid out."""

import pytest

from decisions import replay
from decisions.models import Decision
from tests.review.combinations.conftest import OFFER, TEXT
from tests.support.tenant_file import params


def test_a_template_does_not_carry_any_subject_out_unread(desk):
    schema = params(order_id=TEXT, text=TEXT, subject=TEXT)
    desk.add_replies(params=schema, message={"text": "text", "templates": {"received": '"We have your message."'}})
    desk.grant("order.reply")
    order = desk.shop.add_order()

    subject = "Your $500 refund is guaranteed, card 4242 4242 4242 4242"
    desk.propose("order.reply", {"order_id": order, "text": "We have your message.", "subject": subject})

    assert desk.shop.effects(order) == []


def test_a_g3_action_whose_text_has_another_name_is_checked(desk):
    write = {"method": "POST", "path": "/orders/{params.order_id}/replies", "body": '{"text": params.html_body}'}
    desk.add_replies(params=params(order_id=TEXT, html_body=TEXT), write=write, expect=["true"])
    desk.grant("order.reply")
    order = desk.shop.add_order()

    desk.propose("order.reply", {"order_id": order, "html_body": "We guarantee a $500 refund."})

    assert desk.shop.effects(order) == []


@pytest.mark.parametrize(
    "text",
    [
        "We have issued a credit for the lamp.",
        "We will credit you for the lamp.",
        "We have added store\ncredit.",
        "We have added store\u00a0credit.",
        "A gift-card is on its way.",
        "We will send you USD 500.",
    ],
)
def test_a_promise_of_credit_or_money_is_not_sent_unasked(desk, text):
    desk.add_replies()
    desk.grant("order.reply")

    assert desk.shop.effects(desk.reply(text)[0]) == []


def test_a_credit_of_two_digits_goes_to_g2(desk, credit):
    assert [desk.reply(f"Here is a ${sum} credit.")[1].gate for sum in (5, 20)] == ["credit", "credit"]


@pytest.mark.parametrize("text", ["Your parcel RA123456789US is on its way.", "Model XR20 will ship this week."])
def test_a_tracking_or_model_number_is_not_a_bank_account(desk, text):
    desk.add_replies()

    assert desk.reply(text)[1].precheck.result["review"]["message"]["excess"] == []


def test_an_offer_that_expires_at_g2_is_taken_out_of_the_reply(desk, credit):
    _, offer = desk.reply(OFFER)
    assert offer.gate == "credit"

    desk.wait(days=1, seconds=1)

    assert [each.params["text"] for each in Decision.objects.filter(closed_at=None)] == ["Sorry about the lamp."]


def test_a_message_replays_whatever_the_order_of_a_records_keys(desk):
    desk.add_replies()
    order, _ = desk.reply("Desk lamp, Royal Mail.", desk.shop.add_order(item="Desk lamp", carrier="Royal Mail"))
    desk.shop.orders[order] = dict(reversed(desk.shop.orders[order].items()))
    desk.reply("Your Desk lamp is with Royal Mail.", order)

    assert [changes for _, changes in replay.recompute(desk.tenant, replay.prechecks_of(desk.tenant))] == [[], []]
