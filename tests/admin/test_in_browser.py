import pytest
from playwright.sync_api import expect

from inbox.admin import replays
from inbox.admin.views import replay as replay_views
from tests.org.people import PASSWORD
from tests.support.browser import assert_accessible, assert_no_sideways_scroll, sign_in
from tests.support.desk import SURE

PHONE, DESKTOP = {"width": 375, "height": 800}, {"width": 1280, "height": 900}


@pytest.fixture
def admins_tab(open_tab, desk):
    def signed_in(**options):
        login = desk.person("admin").login
        login.set_password(PASSWORD)
        login.save()
        tab = open_tab(**options)
        tab.goto("/admin")
        sign_in(tab, login.email, PASSWORD)
        return tab

    return signed_in


@pytest.mark.parametrize(
    "javascript", [True, pytest.param(False, marks=pytest.mark.thorough)], ids=["with JavaScript", "without"]
)
def test_a_rule_goes_from_draft_through_replay_and_activation_to_rollback(
    admins_tab, desk, rejected_tag, monkeypatch, javascript
):
    monkeypatch.setattr(replays, "CHUNK", 1)
    monkeypatch.setattr(replay_views, "STEP_S", 0)
    tab = admins_tab(java_script_enabled=javascript)

    tab.get_by_role("button", name="Start a draft").click()
    tab.get_by_role("link", name="Add rule").click()
    tab.get_by_label("Name").fill("tags")
    tab.get_by_label("Outcome").select_option(label="Runs alone")
    tab.get_by_label("Tag an order").check()
    tab.get_by_label("Only when").fill('params.tag == "late"')
    tab.get_by_label("Reason").fill("Tags are routine.")
    if not javascript:
        tab.get_by_role("button", name="Read it back").click()
    expect(tab.locator("#reading")).to_contain_text("Tag an order runs alone when the tag is “late”.")
    tab.get_by_role("button", name="Save to draft").click()
    expect(tab.get_by_role("heading", name="Draft v2 against active v1")).to_be_visible()
    assert desk.tag(**SURE)[1].state == "awaiting_human"

    tab.get_by_role("button", name="Replay against history").click()
    if not javascript:
        expect(tab.get_by_role("progressbar", name="1 of 5 decisions replayed")).to_be_visible()
        tab.get_by_role("button", name="Continue").click()
    expect(tab.get_by_role("link", name="People rejected or edited 1 that would now run alone")).to_be_visible()
    tab.get_by_label("Reason").fill("Nobody needs to see these.")
    tab.get_by_role("button", name="Activate v2").click()
    expect(tab.get_by_text("Rules v2 are active.")).to_be_visible()
    assert desk.tag(**SURE)[1].state == "verified"

    tab.get_by_role("link", name="See the active rules").click()
    tab.get_by_role("link", name="Roll back to v1").click()
    tab.get_by_role("button", name="Roll back to v1").click()
    expect(tab.get_by_text("Rules v1 are active.")).to_be_visible()
    assert desk.tag(**SURE)[1].state == "awaiting_human"


@pytest.mark.parametrize(("scheme", "viewport"), [("light", PHONE), ("dark", DESKTOP)], ids=["phone", "dark desktop"])
def test_the_pages_are_accessible_and_fit_the_screen(admins_tab, desk, admin, rejected_tag, scheme, viewport):
    admin.add_rule(id="first", outcome="", quorum="2", actions=["script.run"])
    admin.activate()
    admin.add_rule(**{"examples-0-action": "order.tag", "examples-0-matches": "yes"})
    admin.replay()
    tab = admins_tab(color_scheme=scheme, viewport=viewport)

    def check():
        assert_accessible(tab)
        assert_no_sideways_scroll(tab)

    for path in (
        *("", "/draft", "/draft/replay", "/draft/rules/edit/tags", "/versions", "/versions/1", "/receipts/2"),
        *("/actions", "/actions/edit/order.refund", "/connections/edit/shop", "/budgets", "/export", "/people/new"),
        *("/connections", "/corrections", f"/draft/rules/from/{rejected_tag.id}", "/people/import"),
    ):
        tab.goto(f"/admin{path}")
        check()
    for rows in (b"ann,Ann,Sales", b"ann@acme.test,Ann,Sales\nlead@acme.test,Lee,Sales"):
        tab.goto("/admin/people/import")
        file = {"name": "staff.csv", "mimeType": "text/csv", "buffer": b"Email,Name,Team\n" + rows}
        tab.get_by_label("CSV file").set_input_files(file)
        with tab.expect_navigation():
            tab.get_by_role("button", name="Preview").click()
        check()
    tab.get_by_role("button", name="Import: add 1 and change 1").click()
    expect(tab.get_by_text("Imported: 1 added and 1 changed.")).to_be_visible()
    for path, button in (("/people/new", "Save"), (f"/try?decision={rejected_tag.id}", "Try it")):
        tab.goto(f"/admin{path}")
        with tab.expect_navigation():
            tab.get_by_role("button", name=button).click()
        check()
