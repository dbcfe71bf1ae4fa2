import pytest
from django.utils import timezone

from decisions.models import Escalation
from tests.inbox import scenes
from tests.inbox.reading import NASTY, Page, assert_inert, read, submit
from tests.support.desk import fresh
from tests.support.provider import Fault


def settle(desk, decision, resolution, note="", who="lead", status=200):
    form = {"resolution": resolution, "reason": note}
    return Page(desk.browser(who).post(f"/attention/{decision.escalations.first().id}", form, follow=True), status)


def test_an_unknown_outcome_shows_what_was_sent_under_which_key(desk):
    decision = scenes.failed_safe(desk)

    page = read(desk, "lead", "/attention")

    assert "We cannot tell if this happened. Do not repeat it." in page.text
    assert f'POST {desk.shop.url}/orders/order-1/refunds {{ "cents": 8400' in page.text
    assert f"Effect key {decision.id}" in page.text
    assert "Expected Order refunded $0.00 → $84.00 As read back" in page.text
    assert page.buttons == ["check_again", "happened", "did_not_happen"]


@pytest.mark.parametrize(("resolution", "state"), [("happened", "human_decided"), ("did_not_happen", "failed")])
def test_a_persons_finding_closes_it_and_sends_nothing(desk, resolution, state):
    decision = scenes.failed_safe(desk)

    page = settle(desk, decision, resolution, "Looked in the ledger.")
    desk.work()

    assert "Nothing is stuck." in page.text
    assert (fresh(decision).state, len(desk.shop.requests("order-1"))) == (state, 1)
    assert "already settled by Lead" in settle(desk, decision, resolution, "Again.", "colleague").text


def test_checking_again_finds_a_write_that_landed_late(desk):
    decision = desk.answer(scenes.refund(desk, Fault.LAND_LATE, action="order.refund_keyless"))
    desk.wait(minutes=2, steps=4)
    desk.shop.release()

    settle(desk, decision, "check_again")
    desk.work()

    assert fresh(decision).state == "verified"


def test_a_repair_shows_what_was_read_back_and_its_settling_joins_the_receipt(desk):
    decision = scenes.SCENES["repair_escalated"](desk)
    text = read(desk, "admin", "/attention").text

    settle(desk, decision, "dealt_with", "Cleared the note.", "admin")

    assert "Order note (empty) → Touched by a side effect. As read back" in text
    assert "Added later" in read(desk, "admin", decision).text
    assert "Marked as dealt with by Admin" in read(desk, "admin", decision).text


def test_facts_that_keep_changing_can_be_asked_about_again(desk):
    decision = scenes.refund(desk)
    for refunded in range(1, 5):
        scenes.order_of(desk, decision)["refunded"] = refunded
        decision = desk.answer(decision)
    assert read(desk, "lead", "/attention").buttons == ["ask_again", "cancel"]
    assert "No clear answer" not in read(desk, "lead", decision).text

    settle(desk, decision, "ask_again")

    assert "approve" in read(desk, "lead", decision).buttons


def test_a_disagreement_leads_to_its_packet(desk):
    decision = scenes.on_hold(desk)

    page = read(desk, "owner", "/attention")

    assert "Open the request" in page.text
    assert (page.buttons, f"/decisions/{decision.id}" in page.links) == ([], True)


def test_an_agents_own_tool_has_no_provider_to_check_again(desk):
    scenes.claimed(desk)
    desk.wait(minutes=12, steps=2)

    page = read(desk, "lead", "/attention")

    assert '"name": "reindex-order-1"' in page.text
    assert page.buttons == ["happened", "did_not_happen"]


@pytest.mark.parametrize(
    ("resolution", "note", "advice"),
    [
        ("happened", " ", "Say what you checked or did."),
        ("happened", "a\0b", "cannot be stored"),
        ("happened", "x" * 4_001, "up to 4,000 characters"),
        ("cancel", "My note.", "cannot be settled that way"),
        ("\0", "My note.", "incomplete"),
    ],
    ids=["blank", "nul", "long", "wrong-choice", "no-choice"],
)
def test_a_bad_form_settles_nothing_and_keeps_the_note(desk, resolution, note, advice):
    decision = scenes.failed_safe(desk)

    page = settle(desk, decision, resolution, note, status=400)

    assert advice in page.text
    assert f"{note}</textarea>" in page.html
    assert fresh(decision).state == "failed_safe"


def test_the_time_critical_comes_first_and_each_item_names_whom_it_is_for(desk):
    scenes.packet_prepared(desk)
    urgent = scenes.refund(desk, urgency={"deadline": "2020-01-01T09:00:00Z"})

    text = read(desk, "owner", "/attention").text

    assert text.index("Time-critical (E1) · for the owners") < text.index("Needs a person (E2) · for Lead")
    assert "(E2) · for you" in read(desk, "lead", "/attention").text
    assert "Needed by 1 Jan 2020, 09:00" in read(desk, "lead", urgent).text


def test_a_rule_that_errors_is_shown_until_it_is_dismissed(desk):
    rule = {"id": "vip", "actions": ["order.tag"], "when": "world.order.vip == true", "class": "AUTONOMOUS"}
    desk.apply(rules=[rule | {"reason": "Routine."}])
    scenes.tag(desk)
    path, page = f"/attention/{Escalation.objects.get().id}", read(desk, "admin", "/attention")
    assert ("Rule vip could not be checked" in page.text, page.buttons) == (True, ["dismiss"])

    first, second = (submit(desk, "admin", path, resolution="dismiss") for _ in range(2))

    assert ("Nothing is stuck." in first.text, "already settled by Admin" in second.text) == (True, True)


@pytest.mark.parametrize("kind", ["rule_error", "budget", "outreach_cap", "outage", "clamp", "drift", "new_shape"])
def test_an_item_with_no_decision_has_a_next_step_to_take(desk, kind):
    item = Escalation.objects.create(tenant=desk.tenant, kind=kind, summary=NASTY, opened_at=timezone.now())

    page = read(desk, "admin", f"/attention/{item.id}")

    assert "For information (E5)" in page.text
    assert page.buttons or "See connections" in page.text or "See its track record" in page.text
    assert_inert(page)
