"""The management pack's time off and self-service fields, through the engine to the fakes of BambooHR and Slack."""

from datetime import date

import pytest

from connectors.bamboohr.fake import FakeBambooHr
from connectors.fakes.faults import Fault
from decisions.models import Decision, Escalation
from tests.support.desk import fresh, reversal_of
from tests.support.messengers import slack  # noqa: F401

EMPLOYEE, MARCH = "employee@acme.test", (date(2030, 3, 4), date(2030, 3, 8))


@pytest.fixture
def hris(desk, time_machine, install_pack, slack):  # noqa: F811
    time_machine.move_to("2030-01-07T09:00:00Z", tick=True)
    with FakeBambooHr() as fake:
        fake.add_employee(EMPLOYEE, "Em Ployee", mobilePhone="202-555-0101")
        install_pack(hris=fake.entry, chat=slack.entry)
        yield fake


def approved_now(desk, action, params, **fields):
    held = desk.answer(desk.propose(action, params, **fields))
    assert held.state == "holding"
    return desk.answer(held, "now")


@pytest.mark.spec_row("pto.approve")
def test_time_off_is_held_an_hour_and_one_step_of_two_is_not_called_approved(desk, hris):
    whole, halfway = hris.add_request(EMPLOYEE, *MARCH), hris.add_request(EMPLOYEE, *MARCH, steps=2)
    first, second = (desk.answer(desk.propose("pto.approve", {"request": each})) for each in (whole, halfway))
    desk.wait(minutes=59)
    assert hris.writes == []

    desk.wait(minutes=2)
    desk.wait(days=1, minutes=1)

    assert (fresh(first).state, fresh(first).outcome, hris.status_of(whole)) == ("verified", "positive", "approved")
    assert (fresh(second).state, hris.status_of(halfway), len(hris.writes)) == ("repair_escalated", "requested", 2)


@pytest.mark.spec_row("pto.approve")
def test_time_off_that_went_wrong_is_reverted_with_a_notice_unless_they_have_acted_on_it(desk, hris, slack):  # noqa: F811
    plain, booked = hris.add_request(EMPLOYEE, *MARCH), hris.add_request(EMPLOYEE, *MARCH, note="Flights are booked")
    hris.fail_next(Fault.SIDE_EFFECT, None, Fault.SIDE_EFFECT)

    reverted, kept = (approved_now(desk, "pto.approve", {"request": each}) for each in (plain, booked))

    assert (reverted.state, reversal_of(reverted).action) == ("compensated", "hris.revert")
    assert hris.status_of(plain) == "canceled"
    [notice] = slack.to(EMPLOYEE)
    assert "time off from 2030-03-04" in notice["text"]
    assert (kept.state, hris.status_of(booked), len(hris.writes)) == ("repair_escalated", "approved", 3)
    assert Escalation.objects.get(decision=kept).level == "E2"
    assert Decision.objects.get(action="hris.revert.review").state == "packet_prepared"


@pytest.mark.spec_row("hris.write")
def test_a_field_is_changed_and_put_back_with_a_notice_and_pay_is_no_field(desk, hris, slack):  # noqa: F811
    change = {"person": EMPLOYEE, "field": "mobile_phone", "value": "202-555-0199"}
    cited = [{"name": "Their request", "locator": "slack:D1/1.2"}]
    assert desk.propose("hris.write", change | {"field": "payRate"}, evidence=cited).state == "denied"
    hris.fail_next(Fault.SIDE_EFFECT)

    decision = approved_now(desk, "hris.write", change, evidence=cited)

    assert decision.state == "compensated"
    assert [each["mobilePhone"] for each in hris.made("field")] == ["202-555-0199", "202-555-0101"]
    assert "your mobile phone" in slack.to(EMPLOYEE)[0]["text"]
