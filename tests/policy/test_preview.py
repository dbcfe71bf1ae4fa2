import pytest


@pytest.mark.parametrize(
    ("expect", "preview"),
    [
        ("after.order.refunded == before.order.refunded + amount", [("order.refunded", 0, 4_000)]),
        ('"paid" in after.order.tags', [("order.tags", ["old"], ["old", "paid"])]),
        ('!("old" in after.order.tags)', [("order.tags", ["old"], [])]),
        ("after.order.refund == {'cents': amount}", [("order.refund", None, {"cents": 4_000})]),
        ("after.order.refunded > 0", []),
        ("after.order.refunded == result.total", []),
        ("after.order.paid == true && amount < 1", []),
    ],
)
def test_the_preview_shows_what_expect_spells_out_and_guesses_nothing_else(desk, expect, preview):
    desk.change_action("order.refund", expect=[expect])

    _, decision = desk.refund(order=desk.shop.add_order(tags=["old"]))

    assert [tuple(change.values()) for change in decision.precheck.result["preview"]] == preview
