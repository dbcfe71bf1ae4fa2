"""The management pack's spending, through the engine to the fake of Ramp."""

import pytest

from connectors.fakes.faults import Fault
from connectors.ramp.fake import FakeRamp
from decisions.models import Decision, TrackRecord
from receipts.reading import opened
from tests.connectors.contract import connector_to
from tests.connectors.test_ramp import hear
from tests.support.desk import fresh, reversal_of
from tests.support.runs import deliver

EMPLOYEE = "employee@acme.test"


@pytest.fixture
def ramp(install_pack):
    with FakeRamp() as fake:
        install_pack(spend=fake.entry)
        yield fake


def review_of(ramp, request):
    return {"request": request, "step": hear(connector_to(ramp), ramp.review_wanted(request)).data["step"]}


def approved_now(desk, decision):
    held = desk.answer(decision, who="accountant")
    assert held.state == "holding"
    return desk.answer(held, "now", who="accountant")


def announce(desk, signed):
    headers, body = signed
    assert deliver(desk, "spend", body, headers).status_code < 300


def test_a_request_goes_from_ramps_event_to_the_owner_and_is_held_approved_and_judged(desk, ramp):
    desk.file["tenant"]["quorum_limit"] = 1_000_000
    desk.apply()
    request = ramp.add_request(EMPLOYEE, 4_200)
    event = ramp.review_wanted(request)
    announce(desk, event)
    announce(desk, event)

    decision = Decision.objects.get()
    assert (decision.state, decision.amount, decision.expiry.days) == ("awaiting_human", 420_000, 5)
    assert "An owner approves large spending." in decision.reasons
    assert desk.respond(decision, "approve", "accountant").status_code in (403, 404)
    packet = desk.browser("owner").get(f"/decisions/{decision.id}").text
    assert "$4,200.00" in packet and "Northwind Supply" in packet
    desk.work()

    assert desk.answer(fresh(decision), who="owner").state == "holding"
    desk.wait(minutes=59)
    assert ramp.writes == []
    ramp.fail_next(Fault.GATEWAY_TIMEOUT)
    desk.wait(minutes=2, steps=2)

    assert (fresh(decision).state, ramp.made("approval"), len(ramp.writes)) == ("verified", [{"request": request}], 1)
    assert opened(fresh(decision).receipt)["state"] == "verified"
    assert TrackRecord.objects.get(agent__name="finance-agent").trust == 52
    desk.wait(days=7, minutes=1, steps=2)
    assert fresh(decision).outcome == "positive"


@pytest.mark.spec_row("spend.approve")
def test_an_approval_that_went_wrong_is_voided_unless_it_has_been_billed(desk, ramp):
    unbilled, billed = ramp.add_request(EMPLOYEE, 300), ramp.add_request(EMPLOYEE, 400)
    ramp.order_of(billed)["bill_ids"] = [billed]
    assert desk.propose("spend.approve", review_of(ramp, billed) | {"request": unbilled}).state == "denied"
    ramp.fail_next(Fault.SIDE_EFFECT, None, Fault.SIDE_EFFECT)

    voided, paid = (
        approved_now(desk, desk.propose("spend.approve", review_of(ramp, each))) for each in (unbilled, billed)
    )

    assert (voided.amount, voided.state, reversal_of(voided).action) == (30_000, "compensated", "spend.void")
    assert [effect.kind for effect in ramp.effects] == ["approval", "archival", "approval"]
    packet = Decision.objects.get(action="ledger.flag_clawback")
    assert (paid.state, packet.state, packet.amount) == ("repair_escalated", "packet_prepared", 80_000)


@pytest.mark.spec_row("expense.reimburse")
def test_a_reimbursement_is_sent_once_and_cancelled_only_while_it_is_unpaid(desk, ramp):
    unpaid, paid = ramp.add_reimbursement(EMPLOYEE, 42.10), ramp.add_reimbursement(EMPLOYEE, 18)
    ramp.fail_next(Fault.SIDE_EFFECT, None, Fault.GATEWAY_TIMEOUT)
    announce(desk, ramp.event("reimbursements.ready_for_review", unpaid))

    voided = approved_now(desk, Decision.objects.get(agent__name="finance-agent"))
    kept = approved_now(desk, desk.propose("expense.reimburse", {"claim": paid}))
    assert (voided.amount, voided.state, kept.state) == (4_210, "compensated", "verified")
    ramp.reimbursements[paid]["state"] = "REIMBURSED"
    too_late = desk.propose("expense.void", {"claim": paid, "reason": "It was personal."})

    assert (too_late.state, too_late.reasons) == ("denied", ["It has been paid out, or is on its way."])
    assert [effect.kind for effect in ramp.effects] == ["reimbursement", "cancellation", "reimbursement"]
    assert (len(ramp.writes), Decision.objects.get(action="ledger.flag_clawback").amount) == (3, 1_800)


def test_an_amount_that_changes_during_the_hold_goes_back_to_a_person(desk, ramp):
    request = ramp.add_request(EMPLOYEE, 300)
    held = desk.answer(desk.propose("spend.approve", review_of(ramp, request)), who="accountant")
    ramp.requests[request]["total_amount_details"]["amount"] = 3_000

    desk.wait(hours=1, seconds=1)

    assert (fresh(held).state, fresh(held).amount, fresh(held).gate) == ("awaiting_human", 300_000, "owners")
    assert ramp.writes == []
