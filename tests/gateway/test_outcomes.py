"""What the model is told, where a test must move the clock or the world."""

import pytest

from decisions.gateway import calls
from decisions.models import Decision
from tests.gateway.actions import REFUND
from tests.gateway.conftest import Told

READ_BACK = {
    "reads": {"order": "/get_order?order_id={params.order_id}"},
    "require": [{"that": 'world.order.status == "delivered"', "else": "The order was not delivered."}],
    "expect": ["after.order.refunded == before.order.refunded + amount"],
}


@pytest.fixture
def refund(gateway, http_shop, desk, order):
    gateway.connect(http_shop)
    desk.apply(actions={"till.refund": REFUND})
    return lambda cents=30, **more: gateway.call("refund", order_id=order, cents=cents, **more)


def test_f02_a_lost_answer_is_unknown_and_the_retry_sends_nothing(refund, gateway, http_shop, desk, ledger, order):
    gateway.connect(http_shop, timeout="PT2S")
    desk.grant("till.refund")

    first = refund(reason="slow")
    desk.wait(minutes=5, steps=3)
    again = refund(reason="slow")

    assert (first.status, again.status, again.id, again.decision.state) == (
        "unknown",
        "unknown",
        first.id,
        "failed_safe",
    )
    assert "Do not repeat it" in again.text
    assert ledger.paid(order) == [30]


def test_f02_a_read_back_settles_an_error_that_came_after_the_effect(refund, desk, ledger, order):
    desk.change_action("till.refund", **READ_BACK)
    desk.grant("till.refund")

    told = refund(reason="error")

    assert (told.status, told.decision.state, ledger.paid(order)) == ("done", "verified", [30])
    assert told.text.startswith("The call ran.")


def test_a_tools_error_is_passed_on_and_is_no_proof(refund, desk, ledger, order):
    desk.grant("till.refund")

    told = refund(reason="error")

    assert (told.status, ledger.paid(order)) == ("unknown", [30])
    assert "The bank timed out." in told.text


def test_the_world_is_read_again_before_an_approved_call(refund, gateway, http_shop, desk, ledger, order):
    desk.change_action("till.refund", **READ_BACK)
    told = refund()
    http_shop.cancelled.add(order)

    desk.answer(told.decision)

    assert "Not run: it was withdrawn. The order was not delivered." in gateway.status(told).text
    assert ledger.paid(order) == []


def test_f14_silence_is_told_as_silence(refund, desk, ledger, order):
    refund()
    desk.wait(hours=4, minutes=1)

    told = refund()

    assert (told.status, ledger.paid(order)) == ("expired", [])
    assert "nobody answered" in told.text


def test_a_result_that_nobody_collects_stops_standing_in_for_a_new_call(refund, desk, ledger, order):
    first = refund()
    desk.answer(first.decision)
    desk.wait(hours=2)

    later = refund()

    assert (later.status, later.id != first.id, ledger.paid(order)) == ("pending", True, [30])


def test_a_request_for_evidence_can_be_answered(refund, gateway, desk):
    told = refund()
    desk.answer(told.decision, "request_evidence", reason="Which ticket?")

    asked = gateway.status(told)
    answered = gateway.call("sayso_evidence", proposal_id=told.id, evidence=["Ticket 7"])

    assert (asked.status, answered.status, told.decision.supplied) == ("needs_evidence", "pending", [["Ticket 7"]])
    assert "Which ticket?" in asked.text


def test_overload_says_when_to_come_back(refund, desk):
    desk.change_gate(capacity=1)
    desk.change_action("till.refund", amount="0", compensator={"action": "till.refund", "params": "params"})
    waiting = refund(1)

    told = refund(2)

    assert (told.status, told.facts["retry_after"], refund(1).id) == ("overloaded", 30, waiting.id)


def test_only_its_own_agent_may_ask_after_a_proposal(refund, gateway):
    told = refund()

    refused = [gateway.call("sayso_status", who="tagger", proposal_id=each).text for each in (told.id, "nonsense")]

    assert refused == ["Not run. You have no proposal with that id."] * 2


@pytest.mark.parametrize(
    ("cents", "cause"), [("30", "not of type 'integer'"), (float("nan"), "not finite"), (2**60, "past 2^53")]
)
def test_bad_arguments_name_their_cause_and_reach_no_server(refund, desk, ledger, order, cents, cause):
    desk.grant("till.refund")

    assert cause in refund(cents).text
    assert ledger.paid(order) == []


def test_f03_a_repeatable_call_runs_again_once_its_result_was_delivered(refund, desk, ledger, order):
    desk.change_action("till.refund", repeatable=True)
    desk.grant("till.refund")

    assert ([refund().status, refund().status], ledger.paid(order)) == (["done", "done"], [30, 30])


def test_a_clients_key_has_up_to_200_characters(refund, gateway, order):
    def told(key, cents=30):
        return Told(calls.call(gateway.agent(), "till", "refund", {"order_id": order, "cents": cents}, key).result)

    for unfit in ("k" * 201, "", 7):
        assert "`sayso/key` must be text of 1 to 200 characters." in told(unfit).text
    assert not Decision.objects.exists()

    first, again, other = told("鍵" * 200), told("鍵" * 200), told("鍵" * 199 + "k", cents=40)

    assert "used for a different proposal" in told("鍵" * 200, cents=40).text
    assert first.id == again.id != other.id and Decision.objects.count() == 2
