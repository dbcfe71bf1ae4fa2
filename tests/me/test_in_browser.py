import json

from playwright.sync_api import expect

from decisions.models import Dispute
from tests.me.conftest import FRIDAYS
from tests.support.browser import assert_accessible, assert_no_sideways_scroll


def test_the_reason_takes_one_tap_a_dispute_two_and_the_export_one(staff, desk, visit, live_server):
    fact = staff.note()
    staff.recall()
    reminder = staff.act()
    tab, taps = visit("about:blank", "employee", viewport={"width": 375, "height": 740}), []

    def tap(role, name, within=tab):
        taps.append(name)
        within.get_by_role(role, name=name, exact=True).click()

    def count():
        assert_accessible(tab)
        assert_no_sideways_scroll(tab)
        counted, taps[:] = len(taps), []
        return counted

    tab.set_content(f'<a href="{live_server.url}/decisions/{reminder.id}">See the receipt</a>')
    tap("link", "See the receipt")
    expect(tab.get_by_text("It blocks TP-881.")).to_be_in_viewport()
    assert count() == 1

    tap("link", "This is wrong", tab.get_by_role("listitem").filter(has_text=FRIDAYS))
    expect(tab.get_by_label("What is wrong?")).to_be_focused()
    tab.keyboard.type("I work Fridays now.")
    tap("button", "Send")
    expect(tab.get_by_text("Lead answers by")).to_be_visible()
    assert count() == 2
    assert Dispute.objects.get().fact == fact and staff.recall() == []

    tab.goto("/")
    with tab.expect_download() as started:
        tap("link", "Download my data")
    assert count() == 1
    assert json.loads(started.value.path().read_text())["disputes"][0]["thread"][0]["text"] == "I work Fridays now."
