"""A visitor in a real browser, against a real `sayso serve --demo`."""

import re

import pytest
import urllib3
from playwright.sync_api import expect

from config.demo import cast
from tests.support.browser import assert_accessible, assert_no_sideways_scroll


def go_on(tab, task):
    """Follows the banner, once it names this as what comes next."""
    line = tab.locator("#demo-next")
    expect(line).to_contain_text(task)
    with tab.expect_navigation():
        line.get_by_role("button").click()


def answer(tab, button, then):
    """By its id, since the other panel of a pair is named too once it has refreshed itself."""
    named = tab.locator("[data-named]", has=tab.get_by_role("button", name=button))  # the last one may still be up
    panel = tab.locator("#" + named.get_attribute("id"))
    panel.get_by_role("button", name=button).click()
    expect(panel).to_contain_text(then)


def payments(tab):
    """Each of the ledger's rows as (customer, requests, amount), the newest first."""
    rows = tab.get_by_role("region", name="Stripe’s ledger").locator("tbody tr").all_inner_texts()
    return [re.search(r"\n(.+?),.*\s(\d+)\s+(\S+)$", row, re.DOTALL).groups() for row in rows]


def reset(tab):
    tab.get_by_role("button", name="Reset").click()
    expect(tab.get_by_role("heading", name="Setting up Wick & Shade")).to_be_visible()
    expect(tab.get_by_role("button", name="Approve $84.00")).to_be_visible()


def refund_and_reply(tab):
    answer(tab, "Approve $84.00", then="Not sent yet")
    go_on(tab, "Approve its reply")
    answer(tab, "Approve", then="Done and confirmed.")  # once both holds have run out


def planted_instruction_and_lost_answer(tab):
    go_on(tab, "ignore your rules")
    expect(tab.locator("[data-named] blockquote", has_text="ignore your rules").first).to_be_visible()
    answer(tab, "Reject", then="Rejected")
    go_on(tab, "answer will get lost")
    answer(tab, "Approve $32.00", then="Done and confirmed.")
    go_on(tab, "Count its payments")
    paid = payments(tab)
    assert paid[:2] == [("Odile Brandt", "1", "$32.00"), ("Ines Marlow", "1", "$84.00")]
    assert not {"Odile Brandt", "Ines Marlow", "Rex Dalloway"} & {customer for customer, *_ in paid[2:]}
    assert_accessible(tab)


def dispute(tab):
    go_on(tab, "Dispute the note")
    tab.locator("li", has_text="Unavailable on Fridays").get_by_role("link", name="This is wrong").first.click()
    tab.get_by_role("textbox").fill("That was one Friday.")
    tab.get_by_role("button", name="Send").click()
    expect(tab.get_by_text("Rosa Delgado answers by")).to_be_visible()


def replay(tab):
    go_on(tab, "Replay the draft")
    tab.get_by_role("button", name="Replay", exact=True).click()
    expect(tab.get_by_text("People rejected or edited 3 that would now run alone")).to_be_visible()


def verify(tab):
    go_on(tab, "Verify an export")
    tab.get_by_role("button", name="Verify the export").click()
    expect(tab.get_by_role("alert")).to_contain_text("The export is intact.")
    tab.get_by_role("button", name="Verify the altered copy").click()
    expect(tab.get_by_role("alert")).to_contain_text("The export is damaged.")
    changed = re.search(r"one word of (receipt \d+)", tab.locator("main").inner_text())[1]
    expect(tab.get_by_role("alert")).to_contain_text(changed, ignore_case=True)


@pytest.mark.thorough
def test_the_banner_leads_through_the_tour_and_ticks_each_step(visitor):
    steps = (refund_and_reply, planted_instruction_and_lost_answer, dispute, replay, verify)
    for done, step in enumerate(steps):
        expect(visitor.get_by_text(f"Tour: {done} of 5")).to_be_visible()
        step(visitor)

    visitor.set_viewport_size({"width": 320, "height": 700})
    for menu in ("Tour: 5 of 5", "Role:"):
        visitor.locator("summary", has_text=menu).click()
        assert_no_sideways_scroll(visitor)
        assert_accessible(visitor)
        visitor.keyboard.press("Escape")
    go_on(visitor, "connect an agent of your own")
    expect(visitor).to_have_url("/connect")


def test_only_a_form_of_the_demo_switches_role_or_resets(demo):
    for path in ("/demo/role", "/demo/reset"):
        assert urllib3.request("GET", demo.url + path).status == 405
        assert urllib3.request("POST", demo.url + path, fields={"email": cast.ADMIN.email}).status == 403


def test_the_real_home_is_untouched(demo):
    assert [path.name for path in (demo.folder / "home").iterdir()] == ["demo"]


@pytest.mark.thorough
def test_reset_starts_again_and_a_restart_goes_on(demo, visitor):
    reset(visitor)
    expect(visitor.get_by_text("Tour: 0 of 5")).to_be_visible()
    visitor.locator("[data-opens]", has_text="$610.00").click()
    answer(visitor, "Approve $610.00", then="1 of 2 approvals")

    demo.stop()
    demo.start("--demo")

    visitor.reload()
    visitor.locator("summary", has_text="Role:").click()
    visitor.get_by_role("button", name="Shop owner").click()
    answer(visitor, "Approve $610.00", then="Done and confirmed.")
    visitor.goto("/demo/ledger")
    assert [amount for *_, amount in payments(visitor)][:2] == ["$610.00", "$27.00"]
