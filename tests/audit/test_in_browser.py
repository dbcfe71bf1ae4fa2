from pathlib import Path

from playwright.sync_api import expect

from inbox.audit import upkeep
from receipts import tasks
from receipts.verifier.command import main
from tests.inbox import scenes
from tests.inbox.reading import read
from tests.support.browser import assert_accessible, assert_no_sideways_scroll


def test_an_auditor_finds_an_order_sees_what_was_approved_and_verifies_the_period(desk, open_tab, settings, tmp_path):
    settings.SAYSO_CHECKPOINT_FOLDER = str(tmp_path)
    refund = scenes.refund(desk)
    read(desk, "lead", refund)
    desk.answer(refund)
    desk.answer(scenes.tag(desk), "reject")
    tasks.checkpoint()
    upkeep.run()
    page, session = open_tab(viewport={"width": 375, "height": 800}), desk.browser("auditor").cookies["sessionid"]
    page.context.add_cookies([{"name": session.key, "value": session.value, "url": settings.SAYSO_URL}])

    page.goto("/audit")
    page.get_by_label("Order, target, case or id").fill(refund.params["order_id"])
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("link", name="Tag an order")).to_have_count(0)
    page.get_by_role("link", name="Refund an order").click()
    page.get_by_role("button", name="Show what was seen").click()
    expect(page.get_by_role("article", name="What Lead saw")).to_contain_text("Maya Okafor")
    assert_accessible(page)
    assert_no_sideways_scroll(page)

    page.goto("/audit/export")
    page.get_by_label("From").fill("2020-01-01")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    download.value.save_as(export := tmp_path / download.value.suggested_filename)
    expect(page.get_by_text("your last export: 4 receipts")).to_be_visible()
    [kept] = Path(tmp_path, "acme").iterdir()
    assert main([str(export), "--checkpoint", str(kept)], None) == 0

    page.get_by_role("link", name="Verify").click()
    page.get_by_label("The export").set_input_files(export)
    page.get_by_label("A checkpoint kept elsewhere").fill(kept.read_text())
    page.get_by_role("button", name="Verify the export").click()
    expect(page.get_by_role("alert")).to_contain_text("It matches what was kept elsewhere, up to receipt 3.")
    page.get_by_role("link", name="Reveal log").click()
    expect(page.get_by_role("link", name="Exported receipts 1 to 4")).to_be_visible()
