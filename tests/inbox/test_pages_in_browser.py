import pytest
from playwright.sync_api import expect

from decisions.models import Event
from tests.inbox import scenes
from tests.support.browser import assert_accessible, assert_no_sideways_scroll
from tests.support.desk import fresh

PHONE = {"width": 375, "height": 740}


def approve_button(tab):
    return tab.get_by_role("button", name="Approve")


def test_a_desktop_opens_the_first_packet_and_follows_an_approval_to_its_end(desk, visit):
    first, second = scenes.refund(desk), scenes.refund(desk, cents=1_200, case="another")
    tab = visit("/inbox")
    expect(tab).to_have_url(f"/inbox/{first.id}")
    approve, reject = (tab.get_by_role("button", name=name).bounding_box() for name in ("Approve", "Reject"))
    assert (approve["width"], approve["height"]) == pytest.approx((reject["width"], reject["height"]), abs=1)

    approve_button(tab).dblclick()
    expect(tab.get_by_role("heading", name="Not sent yet.")).to_be_focused()
    desk.work()

    expect(tab.get_by_role("heading", name="Done and confirmed.")).to_be_in_viewport()
    expect(tab.get_by_role("link", name="Inbox 1")).to_be_visible()
    assert (first.responses.count(), Event.objects.filter(kind="packet.opened").count()) == (1, 1)
    tab.get_by_role("link", name="Next: 1 waiting").click()
    expect(tab).to_have_url(f"/inbox/{second.id}")


def test_a_phone_opens_no_packet_until_one_is_tapped(desk, visit):
    scenes.refund(desk)
    tab = visit("/inbox", viewport=PHONE)
    tab.wait_for_load_state("networkidle")
    assert not Event.objects.filter(kind="packet.opened").exists()

    tab.get_by_role("link", name="Refund an order").click()

    expect(approve_button(tab)).to_be_visible()
    expect(tab.get_by_role("heading", name="Urgent")).to_be_hidden()


def test_a_change_while_reading_takes_the_buttons_away_and_keeps_the_note(desk, visit):
    decision = scenes.refund(desk)
    scenes.order_of(desk, decision)["refunded"] = 1_500
    tab = visit(f"/inbox/{decision.id}", viewport=PHONE)
    tab.get_by_label("Note").fill("Photo checked.")

    desk.work()

    expect(tab.get_by_role("alert")).to_contain_text("This changed while you were reading", timeout=15_000)
    expect(tab.get_by_role("alert")).to_contain_text("$15.00")
    expect(approve_button(tab)).to_have_count(0)
    expect(tab.get_by_role("link", name="Out of date")).to_be_visible()
    assert_accessible(tab)
    tab.get_by_role("link", name="Read it again").click()
    expect(tab.get_by_role("heading", level=1)).to_be_focused()
    expect(tab.get_by_label("Note")).to_have_value("Photo checked.")
    approve_button(tab).click()
    expect(tab.get_by_text("Approved by you")).to_be_visible()
    assert decision.responses.get().reason == "Photo checked."


def test_a_change_found_at_the_claim_puts_no_new_approve_button_in_place(desk, visit):
    decision = scenes.refund(desk)
    tab = visit(f"/decisions/{decision.id}")
    approve_button(tab).click()
    expect(tab.get_by_text("Approved by you")).to_be_visible()

    scenes.order_of(desk, decision)["refunded"] = 1_500
    desk.work()

    expect(tab.get_by_role("heading", name="This changed after approval")).to_be_visible()
    expect(approve_button(tab)).to_have_count(0)


def test_a_lost_request_is_never_shown_as_an_approval(desk, visit):
    decision = scenes.refund(desk)
    tab = visit(f"/decisions/{decision.id}")
    tab.get_by_label("Note").fill("Photo checked.")
    tab.route("**/decisions/*", lambda route: route.abort(), times=1)

    approve_button(tab).click()

    expect(tab.get_by_role("alert")).to_have_text("We could not confirm your decision. Check status.")
    tab.get_by_role("link", name="Check status").click()
    expect(tab.get_by_role("alert")).to_have_count(0)
    expect(tab.get_by_label("Note")).to_have_value("Photo checked.")
    assert fresh(decision).state == "awaiting_human"


def test_editing_approving_and_undoing_work_without_javascript(desk, visit):
    decision = scenes.refund(desk, action="order.refund_held")
    tab = visit("/inbox", java_script_enabled=False)
    tab.get_by_role("link", name="Open the first").click()
    tab.get_by_role("link", name="Edit", exact=True).click()
    tab.get_by_label("Amount").fill("42")
    tab.get_by_role("button", name="Save and review").click()
    desk.work()

    tab.get_by_role("button", name="Approve $42.00").click()
    expect(tab.get_by_role("heading", name="Not sent yet. Goes out")).to_be_visible()
    tab.get_by_role("button", name="Undo", exact=True).click()

    expect(tab.get_by_role("heading", name="Cancelled. Nothing sent.")).to_be_visible()
    assert fresh(decision).superseded_by.state == "withdrawn"


@pytest.mark.parametrize(("theme", "width"), [("light", 320), ("dark", 1280)])
def test_every_page_is_accessible_and_fits_the_screen(desk, visit, theme, width):
    states = ("failed_safe", "repair_escalated", "verified", "holding", "on_hold")
    decisions = {state: scenes.SCENES[state](desk) for state in states}
    changed, long = scenes.changed(desk), scenes.tag(desk, tag="\u202e" + "unbroken" * 500, case="c" * 255)
    desk.skip(minutes=20)
    tab = visit("/inbox", "owner", color_scheme=theme, viewport={"width": width, "height": 800})
    paths = ["/inbox", "/attention", "/activity", "/insights", f"/decisions/{changed.id}/edit"]
    paths += [f"/inbox/{each.id}" for each in (changed, long, decisions["holding"])]
    paths += [f"/decisions/{decisions[state].id}" for state in ("failed_safe", "verified", "on_hold")]

    for path in paths:
        tab.goto(path)
        tab.locator("main details").evaluate_all("all => all.forEach(details => details.open = true)")
        assert_accessible(tab)
        assert_no_sideways_scroll(tab)
