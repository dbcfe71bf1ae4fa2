import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from inbox.accounts import invitations
from org import first_owner
from org.models import Person, Tenant
from tests.org.people import PASSWORD, make_person, make_tenant
from tests.support.browser import assert_accessible, assert_no_sideways_scroll, sign_in

pytestmark = pytest.mark.usefixtures("samples")


@pytest.mark.parametrize(("javascript", "zone"), [(True, "Asia/Tokyo"), (False, "UTC")], ids=["js", "no-js"])
def test_the_first_owner_sets_up_signs_out_and_signs_in(open_tab, javascript, zone):
    tab = open_tab(java_script_enabled=javascript, timezone_id="Asia/Tokyo")
    tab.goto(first_owner.link())
    for label, answer in {
        "Organisation name": "Acme",
        "Slug": "acme",
        "Your name": "Ada",
        "Email": "ada@acme.test",
        "Password": PASSWORD,
        "Password again": PASSWORD,
    }.items():
        tab.get_by_label(label, exact=True).fill(answer)
    tab.get_by_role("button", name="Create organisation").click()
    expect(tab.get_by_role("status")).to_have_text("Acme is set up, and you are its owner.")
    assert Tenant.objects.get().timezone == zone

    tab.locator("summary").click()
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_role("status")).to_have_text("You are signed out.")

    sign_in(tab, "ADA@acme.test", PASSWORD)
    expect(tab.get_by_role("link", name="Queue 12")).to_have_attribute("aria-current", "page")


@pytest.fixture
def owners_tab(tab):
    owner = make_person(make_tenant(), password=PASSWORD, roles=["owner"])
    tab.goto("/sample/history?page=2")
    sign_in(tab, owner.email, PASSWORD)
    return tab


def test_htmx_with_an_expired_login_gets_a_full_page_and_comes_back(owners_tab):
    owners_tab.get_by_role("button", name="Send", exact=True).click()
    expect(owners_tab.locator("#answer")).to_have_text("acme 12:00")
    Session.objects.all().delete()

    owners_tab.get_by_role("button", name="Send", exact=True).click()

    expect(owners_tab).to_have_title("Sign in · Sayso")
    expect(owners_tab.get_by_role("status")).to_contain_text("Not recorded")
    sign_in(owners_tab, "ada@acme.test", PASSWORD)
    expect(owners_tab).to_have_url("/sample/history?page=2")


def test_a_failed_request_is_announced_and_typed_text_stays(owners_tab):
    owners_tab.get_by_label("Note").fill("Checked with the customer.")

    owners_tab.get_by_role("button", name="Send to nowhere").click()

    expect(owners_tab.get_by_role("status")).to_contain_text("We could not confirm that")
    expect(owners_tab.get_by_label("Note")).to_have_value("Checked with the customer.")


def test_the_keyboard_skips_the_header_and_closes_the_menu(owners_tab):
    owners_tab.keyboard.press("Tab")
    expect(owners_tab.get_by_role("link", name="Skip to content")).to_be_in_viewport()
    owners_tab.keyboard.press("Enter")
    expect(owners_tab.get_by_role("main")).to_be_focused()

    owners_tab.locator("summary").press("Enter")
    expect(owners_tab.get_by_role("button", name="Sign out")).to_be_visible()
    owners_tab.keyboard.press("Escape")
    expect(owners_tab.get_by_role("button", name="Sign out")).to_be_hidden()


def tour(tab):
    """Stop at each kind of page that the shell has, and name it."""
    tab.goto(first_owner.link())
    yield "setup"
    tab.locator("form").evaluate("form => form.noValidate = true")
    tab.get_by_role("button", name="Create organisation").click()
    expect(tab.get_by_role("alert")).to_be_visible()
    yield "setup with errors"

    ada = make_person(make_tenant(name="Acme Consolidated Holdings International"), password=PASSWORD)
    make_person(make_tenant("globex"), ada.email)
    tab.goto(invitations.link(ada.login))
    yield "invitation"
    sign_in(tab, ada.email, "not the password")
    yield "sign-in refused"
    sign_in(tab, ada.email, PASSWORD)
    yield "their own page"
    for path in ("/password", "/logout", "/setup/old", "/sample/queue"):
        tab.goto(path)
        yield path

    Person.objects.update(roles=["owner"])
    tab.goto("/sample/queue")
    yield "components"
    tab.locator("summary").click()
    yield "menu"
    Person.objects.update(active=False)
    tab.goto("/")
    yield "no membership"


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 320)])
def test_every_page_is_accessible_and_fits_the_screen(open_tab, theme, width):
    tab = open_tab(color_scheme=theme, viewport={"width": width, "height": 800})

    for _ in tour(tab):
        assert_accessible(tab)
        assert_no_sideways_scroll(tab)


def test_every_control_is_44_px_high_on_a_phone(open_tab):
    tab = open_tab(viewport={"width": 375, "height": 800})
    controls = tab.locator("header a, summary, button, .button, select, .field input").filter(visible=True)

    for stop in tour(tab):
        assert min(controls.evaluate_all("all => all.map(control => control.offsetHeight)")) >= 44, stop
