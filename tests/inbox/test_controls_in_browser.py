import pytest
from playwright.sync_api import expect

from decisions.models import TrackRecord
from policy.models import Switch
from tests.inbox import scenes
from tests.support.browser import assert_accessible, assert_no_sideways_scroll
from tests.support.desk import fresh

PHONE = {"width": 375, "height": 667}


@pytest.mark.parametrize("javascript", [True, False], ids=["js", "no-js"])
def test_pausing_takes_two_taps_on_a_phone_with_no_scrolling(desk, visit, javascript):
    scenes.SCENES["verifying"](desk)
    tab = visit(f"/inbox/{scenes.refund(desk).id}", viewport=PHONE, has_touch=True, java_script_enabled=javascript)
    taps = [tab.get_by_role("link", name="Pause"), tab.get_by_role("button", name="Pause everything")]

    for control in taps:
        assert not Switch.objects.exists()
        expect(control).to_be_in_viewport(ratio=1)
        control.tap()

    expect(tab.get_by_role("heading", name="Sayso is paused.")).to_be_visible()
    expect(tab.get_by_role("region", name="Already sent")).to_contain_text("Refund an order")
    assert Switch.objects.get().level == "HALT"


def test_a_phones_header_keeps_to_two_rows_and_reaches_every_page(desk, visit):
    scenes.packet_prepared(desk)
    scenes.refund(desk)
    tab = visit("/inbox", viewport=PHONE, java_script_enabled=False)
    assert tab.get_by_role("banner").bounding_box()["height"] < 104

    tab.get_by_text("More").filter(visible=True).click()

    links = tab.get_by_role("navigation", name="Main").get_by_role("link")
    under_more = ["Activity", "Insights", "Me", "Requests 1", "Status", "Standing", "Agents"]
    expect(links).to_have_text(["Inbox 1", "Attention 1", *under_more])


def test_writing_signing_and_revoking_work_without_javascript(desk, visit):
    tab = visit("/standing", java_script_enabled=False)
    tab.get_by_role("link", name="Write one").click()
    tab.get_by_label("Name").fill("small")
    tab.get_by_role("checkbox", name="Refund an order order.refund", exact=True).check()
    tab.get_by_label("Total amount").fill("100")
    tab.get_by_role("button", name="Save and review").click()
    tab.get_by_role("button", name="Sign as Lead").click()
    expect(tab.get_by_text("In force")).to_be_visible()
    assert scenes.refund(desk).state == "verified"

    tab.get_by_role("link", name="Revoke").click()
    tab.get_by_role("button", name="Revoke for good").click()

    expect(tab.get_by_role("status")).to_contain_text("small is revoked")


def test_a_request_is_made_and_its_decision_recorded(desk, visit):
    scenes.reserve_pay(desk)
    asker = visit("/requests", "employee", java_script_enabled=False)
    asker.get_by_label("What would you like?").fill("May we talk?")
    asker.get_by_role("button", name="Send request").click()
    expect(asker.get_by_role("status")).to_contain_text("Goes to Lead.")
    packet, manager = scenes.answer_request(desk), visit("/requests")

    manager.get_by_role("link", name="Discuss a raise").click()
    manager.get_by_label("What you decided").fill("Agreed 4%.")
    manager.get_by_role("button", name="Record what I decided").click()

    expect(manager.get_by_role("heading", name="A person decided.")).to_be_visible()
    assert fresh(packet).state == "human_decided"


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 320)])
def test_every_page_is_accessible_and_fits_the_screen(desk, visit, theme, width):
    desk.apply(budgets={"model": {"per_day": 10}})
    scenes.grant(desk)
    covered = scenes.refund(desk, cents=500)
    decisions = [covered, scenes.packet_prepared(desk), scenes.shadowed(desk), scenes.read_for_another_purpose(desk)]
    scenes.tag(desk, model_cost=20)
    TrackRecord.objects.filter(agent__name="bot").update(answered=30, approved=30)
    TrackRecord.objects.filter(agent__name="tagger").update(clamp="overconfident")
    desk.switch("HALT", agent="tagger", reason="unbroken" * 50)
    tab = visit("/status", "owner", color_scheme=theme, viewport={"width": width, "height": 800})
    paths = ["/status", "/status/pause", "/status/switch", "/agents", "/requests", "/attention"]
    paths += [f"/standing{rest}" for rest in ("", "/new", "/small-refunds/terms", "/small-refunds/revoke")]

    for path in [*paths, *(f"/decisions/{each.id}" for each in decisions)]:
        tab.goto(path)
        tab.locator("main details").evaluate_all("all => all.forEach(details => details.open = true)")
        assert_accessible(tab)
        assert_no_sideways_scroll(tab)


def test_an_owners_header_keeps_to_one_row_beside_a_long_name(desk, visit):
    desk.apply(tenant={"name": "Lamplight Home and Garden Supplies Ltd"})
    scenes.packet_prepared(desk)
    scenes.refund(desk)
    tab = visit("/inbox", "owner")

    for width in (1280, 1101, 721):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.get_by_role("banner").bounding_box()["height"] < 56, width
        expect(tab.locator(".avatar")).to_be_in_viewport(ratio=1)
        assert_no_sideways_scroll(tab)
