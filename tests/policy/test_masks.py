import pytest

from policy.masks import Mask, masked_text
from policy.sensitive import is_sensitive


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Write to maya@example.com.", "Write to m••••@example.com."),
        ("Card 4242-4242-4242-4242, please", "Card ••••4242, please"),
        ("/people/maya%40example.com?tel=%2B15551234567", "/people/m••••@example.com?tel=••••4567"),
        ("I live at 12 Elm Street.", "I live at ••••."),
        ("a@x.com, ab@x.com, a@x.com", "a••••@x.com, a••••@x.com\xa0#2, a••••@x.com"),
    ],
)
def test_a_detail_is_hidden_by_its_shape_and_a_mask_is_left_as_it_is(text, shown):
    assert masked_text(text) == masked_text(shown) == shown


@pytest.mark.parametrize(
    "text", ["$1,234,567.00", "order 5678901234564", "2027-01-02 13:05", "parcel RR123456789GB", "20% off, 100%25"]
)
def test_what_only_looks_like_a_detail_stays(text):
    assert masked_text(text) == text


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("order.billingAddress.city", True),
        ("order.address_text", True),
        ("order.lines.3.secret", True),
        ("params.gift_card_amount", False),
        ("params.email.body", False),
        ("order.card.brand", False),
    ],
)
def test_a_field_is_sensitive_by_its_name_or_by_the_actions_globs(path, expected):
    assert is_sensitive(path.split("."), ["world.order.lines.secret"]) == expected


def test_what_a_sensitive_field_holds_is_hidden_where_it_is_quoted():
    mask = Mask()
    mask.learn({"address": "Flat 9\nZephyr House", "payment_method": "paypal"})

    assert mask.text("Send it to ZEPHYR HOUSE, by paypal.") == "Send it to ••••, by paypal."
