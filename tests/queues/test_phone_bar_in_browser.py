"""On a phone a bar leads to a packet's answers, and gives none itself."""

import pytest
from playwright.sync_api import expect

from decisions.models import Response
from tests.queues.scenes import effects, flagged, pair, refund
from tests.queues.test_in_browser import PHONE
from tests.support.browser import assert_accessible, assert_no_sideways_scroll

FOOT = [300, PHONE["viewport"]["height"] - 30]


def at_the_foot(tab):
    """The text of whatever a tap there would press."""
    return tab.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('a, button')?.innerText ?? ''", FOOT)


def wait_until_armed(tab):
    expect(tab.locator("[data-arming]")).to_have_count(0)


@pytest.mark.parametrize("has_scripts", [True, False], ids=["scripts", "no scripts"])
def test_the_bar_names_the_request_and_one_tap_brings_its_answers(desk, visit, has_scripts):
    decision = refund(desk)
    tab = visit(f"/inbox/{decision.id}", java_script_enabled=has_scripts, **PHONE)
    approve = tab.get_by_role("button", name="Approve $84.00")
    wait_until_armed(tab)
    expect(approve).not_to_be_in_viewport()
    assert at_the_foot(tab).split("\n") == ["Refund an order", "$84.00", decision.target, "Go to answers"]

    tab.touchscreen.tap(*FOOT)

    for answer in (approve, tab.get_by_role("button", name="Reject")):
        expect(answer).to_be_in_viewport(ratio=1)
    expect(tab.get_by_role("region", name="Your decision")).to_be_focused()
    wait_until_armed(tab)
    assert (at_the_foot(tab), Response.objects.count()) == ("", 0)
    approve.tap()
    expect(tab.locator(".outcome")).to_be_visible()
    expect(tab.locator(".to-answers")).to_have_count(0)
    desk.work()
    assert effects(desk, decision) == 1


def test_each_packet_has_its_own_bar_and_the_answers_take_no_tap_as_they_arrive(desk, visit):
    first, reply = pair(desk)
    tab = visit(f"/inbox/{first.id}", **PHONE)
    wait_until_armed(tab)
    tab.touchscreen.tap(*FOOT)
    wait_until_armed(tab)
    assert "Go to answers" not in at_the_foot(tab)
    tab.locator(".letter").scroll_into_view_if_needed()
    assert at_the_foot(tab).startswith("Reply to the customer")

    takes_taps = tab.locator(f"#panel-{reply.id}").evaluate(
        """panel => {
          panel.querySelector(".to-answers").click();
          return getComputedStyle(panel.querySelector("[value=approve]")).pointerEvents !== "none";
        }"""
    )

    assert not takes_taps
    expect(tab.locator(f"#panel-{reply.id} [value=approve]")).to_be_in_viewport(ratio=1)
    expect(tab.locator(f"#panel-{first.id} [value=approve]")).not_to_be_in_viewport()


def test_the_bar_leads_to_why_a_flagged_request_cannot_be_approved(desk, visit):
    tab = visit(f"/decisions/{flagged(desk).id}", **PHONE)
    wait_until_armed(tab)

    tab.touchscreen.tap(*FOOT)

    expect(tab.locator("[data-obstacle]")).to_be_in_viewport()
    expect(tab.get_by_role("button", name="Approve")).to_have_count(0)


def test_the_bar_hides_nothing_that_has_the_focus_and_a_wide_screen_has_none(desk, visit):
    decision = refund(desk, cents=12_345)
    tab = visit(f"/inbox/{decision.id}", viewport={"width": 320, "height": 568})
    wait_until_armed(tab)
    assert_accessible(tab)
    assert_no_sideways_scroll(tab)
    tab.get_by_role("heading", level=1).focus()
    is_in_sight = """element => {
      const { left, top } = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(left + 8, top + 4));
    }"""

    for _ in range(30):
        tab.keyboard.press("Tab")
        focused = tab.locator(":focus")
        assert focused.evaluate(is_in_sight), focused.inner_text()
        if focused.get_attribute("value") == "approve":
            break

    expect(tab.get_by_role("button", name="Approve $123.45")).to_be_focused()
    tab.set_viewport_size({"width": 1280, "height": 800})
    expect(tab.locator(".to-answers")).to_be_hidden()
