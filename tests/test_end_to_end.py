"""A browser against a real `sayso serve`: its own Postgres, Redis, web server and Celery worker."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.org.people import PASSWORD
from tests.support.browser import QUIET_FLAGS, find_chromium, sign_in
from tests.support.provider import Fault
from tests.support.tenant_file import tenant_file

PATIENCE_MS = 30_000


@pytest.fixture
def phone(install):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        yield browser.new_page(base_url=install.url, viewport={"width": 375, "height": 740}, has_touch=True)
        browser.close()


def join(install, phone, slug):
    """Sets the lead's password from an invitation, then signs in with it afresh."""
    email = f"lead@{slug}.test"
    phone.goto(install.run("invite", slug, email).stdout.strip())
    phone.get_by_label("Password", exact=True).fill(PASSWORD)
    phone.get_by_label("Password again").fill(PASSWORD)
    phone.get_by_role("button", name="Set password").tap()
    expect(phone).to_have_url("/inbox")
    phone.context.clear_cookies()
    phone.goto("/inbox")
    sign_in(phone, email, PASSWORD)


def propose_refund(install, token, order, action="order.refund"):
    proposal = {"action": action, "params": {"order_id": order, "cents": 8_400}, "intent": "The lamp arrived cracked."}
    decision_id = install.call(token, "POST", "/decisions", proposal, key=order).json()["id"]
    install.decision(token, decision_id, "awaiting_human")
    return decision_id


def test_a_refund_approved_on_a_phone_is_paid_once_and_its_receipt_verifies(install, shop, phone, tmp_path):
    install.apply(tenant_file("lamps", shop.url))
    order = shop.add_order()
    decision_id = propose_refund(install, install.token("lamps", "--agent", "bot"), order)
    join(install, phone, "lamps")

    phone.get_by_role("link", name="Refund an order").tap()
    phone.get_by_role("button", name="Approve $84.00").tap()

    expect(phone.get_by_role("heading", name="Done and confirmed.")).to_be_in_viewport(timeout=PATIENCE_MS)
    assert [write.body["cents"] for write in shop.requests(order)] == [8_400]
    assert shop.orders[order]["refunded"] == 8_400

    phone.get_by_role("link", name="Receipt").tap()
    receipt = phone.get_by_role("region", name="Receipt no.")
    expect(receipt).to_contain_text("Verifies")
    expect(receipt).to_contain_text("Approved by Lead in the browser")

    install.run("export", "lamps", tmp_path)
    assert "The export is intact." in install.run("verify", tmp_path).stdout
    lines = map(json.loads, (tmp_path / "receipts.jsonl").read_text().splitlines())
    [sealed] = [line for line in lines if line["body"].get("decision_id") == decision_id]
    assert sealed["body"]["state"] == "verified"
    expect(receipt).to_contain_text(sealed["hash"])


def test_an_unknown_outcome_is_settled_from_attention_and_never_sent_again(install, shop, phone):
    file = tenant_file("rugs", shop.url)
    file["connections"]["keyless"] |= {"verify_timeout": "PT1S"}
    install.apply(file)
    token, order = install.token("rugs", "--agent", "bot"), shop.add_order()
    shop.fail_next(order, Fault.LOSE_REQUEST)
    decision_id = propose_refund(install, token, order, "order.refund_keyless")
    join(install, phone, "rugs")
    phone.goto(f"/decisions/{decision_id}")
    phone.get_by_role("button", name="Approve").tap()
    expect(phone.get_by_role("heading", name="Stopped for safety.")).to_be_visible(timeout=PATIENCE_MS)

    phone.get_by_role("link", name="Attention 1").tap()
    expect(phone.get_by_role("article")).to_contain_text(decision_id)
    phone.get_by_label("What you checked or did").fill("The shop’s ledger has no such refund.")
    phone.get_by_role("button", name="It did not happen").tap()

    expect(phone.get_by_role("heading", name="Nothing is stuck.")).to_be_visible()
    assert install.decision(token, decision_id, "failed")["closed"]
    assert (len(shop.requests(order)), shop.effects(order)) == (1, [])
