"""What happens when a write goes wrong. Effects are counted at the provider."""

import pytest

from decisions import settling
from decisions.refusals import Refusal, TooLate
from decisions.settling import Resolution
from receipts.models import Receipt
from receipts.reading import opened
from tests.support.desk import fresh
from tests.support.provider import Fault


@pytest.fixture
def looked_up(desk):
    """A provider that drops no repeats, and can be asked about a key."""
    write = {"method": "POST", "path": "/orders/{params.order_id}/refunds?key={key}", "body": "params"}
    desk.change_action("order.refund_keyless", write=write, lookup={"path": "/effects/{key}", "settles": "PT5M"})
    return "order.refund_keyless"


def moves(decision):
    events = decision.events.filter(kind__startswith="decision.").order_by("id")
    return [event.kind.removeprefix("decision.") for event in events]


def settle(desk, decision, resolution, note="Checked the shop's ledger."):
    item = decision.escalations.get(settled_at=None)
    settling.settle(desk.person("lead"), item, resolution, note)
    desk.work()
    return fresh(decision)


@pytest.mark.parametrize("action", ["order.refund", "order.refund_keyless"])
def test_t11_a_lost_reply_is_reconciled_and_not_resent(desk, action):
    order, decision = desk.refund(Fault.LOSE_REPLY, action=action)

    desk.answer(decision)

    assert moves(decision)[-5:] == ["executing", "outcome_unknown", "reconciling", "verifying", "verified"]
    assert len(desk.shop.requests(order)) == 1


def test_ec_pipe_002_a_timeout_after_success_is_not_retried(desk):
    order, decision = desk.refund(Fault.GATEWAY_TIMEOUT, action="order.refund_keyless")

    assert (desk.answer(decision).state, len(desk.shop.requests(order))) == ("verified", 1)


def test_ec_pipe_002_a_write_that_is_already_true_is_skipped_without_a_key(desk):
    desk.change_action("order.tag", connection="keyless")
    order, decision = desk.tag(order=desk.shop.add_order(tags=["late"]))

    decision = desk.answer(decision)

    assert (decision.state, desk.shop.requests(order)) == ("verified", [])
    assert opened(decision.receipt)["attempts"][0]["outcome"] == "skipped_already_true"


def test_a_lost_request_is_resent_with_the_same_key(desk):
    order, decision = desk.refund(Fault.LOSE_REQUEST)

    desk.answer(decision)
    desk.wait(seconds=1)

    first, second = desk.shop.requests(order)
    assert (first.key, second.key, fresh(decision).state) == (str(decision.id), str(decision.id), "verified")


def test_a_write_is_attempted_three_times_at_most(desk):
    order, decision = desk.refund(*[Fault.LOSE_REQUEST] * 5)

    desk.answer(decision)
    desk.wait(minutes=5, steps=20)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed_safe", 3)


def test_a_key_that_the_provider_has_forgotten_is_not_trusted(desk):
    order, decision = desk.refund(Fault.LAND_LATE)
    desk.answer(decision)

    desk.skip(hours=24)
    desk.wait(minutes=1, steps=4)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed_safe", 1)


def test_a_key_added_after_the_attempt_protects_nothing(desk):
    order, decision = desk.refund(Fault.LAND_LATE, action="order.refund_keyless")
    desk.answer(decision)
    desk.apply(connections={"keyless": desk.file["connections"]["shop"]})

    desk.wait(minutes=2, steps=8)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed_safe", 1)


def test_not_found_is_not_resent_before_it_settles(desk, looked_up):
    order, decision = desk.refund(Fault.LAND_LATE, action=looked_up)
    desk.answer(decision)

    desk.wait(minutes=4, steps=10)
    desk.shop.release()
    desk.wait(seconds=30)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("verified", 1)


def test_not_found_is_resent_once_it_has_settled(desk, looked_up):
    order, decision = desk.refund(Fault.LOSE_REQUEST, action=looked_up)
    desk.answer(decision)

    desk.wait(minutes=5, seconds=1, steps=10)

    assert fresh(decision).state == "verified"
    assert (len(desk.shop.requests(order)), len(desk.shop.effects(order))) == (2, 1)


def test_a_refused_resend_says_nothing_about_the_first(desk):
    order, decision = desk.refund(Fault.LAND_LATE, Fault.REFUSE)
    desk.answer(decision)

    desk.wait(minutes=2, steps=8)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed_safe", 2)


def test_a_new_prohibition_stops_a_resend_but_withdraws_nothing(desk):
    order, decision = desk.refund(Fault.LOSE_REQUEST)
    desk.answer(decision)
    desk.apply(rules=[{"id": "freeze", "actions": ["order.*"], "class": "DENY", "reason": "Audit."}])

    desk.wait(minutes=2, steps=8)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed_safe", 1)


def test_an_expectation_that_was_already_true_proves_nothing(desk):
    _, decision = desk.tag(*[Fault.LOSE_REQUEST] * 3, order=desk.shop.add_order(tags=["late"]))
    desk.answer(decision)

    desk.wait(minutes=5, steps=20)

    assert fresh(decision).state == "failed_safe"


def test_f02_an_unknown_outcome_keeps_its_target_until_a_person_settles_it(desk):
    order, lost = desk.refund(Fault.LOSE_REQUEST, action="order.refund_keyless")
    _, behind = desk.refund(order=order, cents=1)
    desk.answer(lost)
    desk.answer(behind)
    desk.wait(minutes=2, steps=4)
    assert (fresh(lost).state, fresh(behind).state, len(desk.shop.requests(order))) == ("failed_safe", "ready", 1)
    assert desk.refund(order=order, action="order.refund_keyless")[1] == lost

    lost = settle(desk, lost, Resolution.DID_NOT_HAPPEN)

    assert (lost.state, fresh(behind).state, desk.shop.orders[order]["refunded"]) == ("failed", "verified", 1)
    assert "Checked the shop's ledger." in opened(lost.receipt)["event_notes"]


def test_a_persons_word_that_it_happened_is_not_shown_as_verified(desk):
    _, decision = desk.refund(Fault.LOSE_REQUEST, action="order.refund_keyless")
    desk.answer(decision)
    desk.wait(minutes=2, steps=4)
    item = decision.escalations.get()
    with pytest.raises(Refusal, match="Say what you checked"):
        settle(desk, decision, Resolution.HAPPENED, note=" ")

    assert settle(desk, decision, Resolution.HAPPENED).state == "human_decided"
    with pytest.raises(TooLate):
        settling.settle(desk.person("owner"), item, Resolution.DID_NOT_HAPPEN, "No.")


def test_checking_again_finds_a_write_that_landed_very_late(desk):
    order, decision = desk.refund(Fault.LAND_LATE, action="order.refund_keyless")
    desk.answer(decision)
    desk.wait(minutes=2, steps=4)
    desk.shop.release()

    assert (settle(desk, decision, Resolution.CHECK_AGAIN).state, len(desk.shop.requests(order))) == ("verified", 1)


def test_a_refusal_fails_and_is_not_retried(desk):
    order, decision = desk.refund(Fault.REFUSE)
    desk.answer(decision)

    desk.wait(minutes=1)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed", 1)


@pytest.mark.parametrize(("throttles", "state"), [(3, "verified"), (4, "failed")])
def test_a_throttled_write_is_retried_three_times(desk, throttles, state):
    order, decision = desk.refund(*[Fault.THROTTLE] * throttles)
    assert (desk.answer(decision).state, len(desk.shop.requests(order))) == ("ready", 1)

    desk.wait(minutes=1, steps=6)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == (state, 4)


def test_a_retry_is_checked_again(desk):
    order, decision = desk.refund(Fault.THROTTLE)
    desk.answer(decision)
    desk.shop.orders[order]["status"] = "cancelled"

    desk.wait(seconds=2)

    assert (fresh(decision).state, desk.shop.effects(order)) == ("withdrawn", [])


def test_a_pending_write_gets_a_last_read_at_its_deadline(desk):
    _, decision = desk.refund(Fault.ACCEPT_LATER)
    desk.answer(decision)
    desk.wait(seconds=59, steps=10)
    assert fresh(decision).state == "verifying"

    desk.shop.release()
    desk.wait(seconds=1)

    assert fresh(decision).state == "verified"


def test_an_acknowledgement_is_not_proof_and_is_never_resent(desk):
    order, decision = desk.refund(Fault.ACK_ONLY)
    desk.answer(decision)

    desk.wait(minutes=2, steps=4)

    decision = fresh(decision)
    assert (decision.state, decision.finding, len(desk.shop.requests(order))) == ("repair_escalated", "MISMATCH", 1)


def test_ec_pipe_001_an_unreadable_result_is_escalated_and_not_reversed(desk):
    order, decision = desk.tag(Fault.GO_DARK)
    desk.answer(decision)

    desk.wait(minutes=2, steps=8)

    decision = fresh(decision)
    assert (decision.state, decision.finding) == ("repair_escalated", "UNKNOWN")
    assert (decision.escalations.get().level, len(desk.shop.requests(order))) == ("E2", 1)


def test_ec_pipe_001_only_a_version_restore_runs_blind(desk):
    desk.change_action("order.untag", reads={}, expect=[], may_change=None)
    desk.change_action("order.tag", reversibility=0.0)
    order, decision = desk.tag(Fault.GO_DARK)
    desk.answer(decision)

    desk.wait(minutes=2, steps=8)

    assert (fresh(decision).state, desk.shop.orders[order]["tags"]) == ("compensated", [])


def test_settling_a_repair_adds_to_the_chain_and_changes_no_receipt(desk):
    _, decision = desk.refund(Fault.SIDE_EFFECT)
    sealed = desk.answer(decision).receipt

    assert settle(desk, decision, Resolution.DEALT_WITH, "Restored the note.").receipt.hash == sealed.hash

    addendum = opened(Receipt.objects.get(ref=decision.id, kind="settlement"))
    assert addendum["details"] == {"note": "Restored the note."}


def test_an_action_with_nothing_to_read_back_is_only_acknowledged(desk):
    desk.change_action("order.refund", expect=[])

    assert desk.answer(desk.refund()[1]).state == "acknowledged"


def test_an_agent_can_add_a_predicate_and_cannot_remove_one(desk):
    _, stricter = desk.refund(expected_effect=['after.order.status == "refunded"'])
    _, looser = desk.refund(Fault.ACK_ONLY, expected_effect=["true"])
    desk.answer(stricter)
    desk.answer(looser)

    desk.wait(minutes=2, steps=4)

    assert (fresh(stricter).state, fresh(looser).state) == ("repair_escalated", "repair_escalated")


def test_an_outage_defers_and_then_recovers(desk):
    order = desk.shop.add_order()
    desk.shop.unreadable.add(order)
    _, decision = desk.refund(order=order)
    assert decision.state == "deferred"

    desk.shop.unreadable.clear()
    desk.wait(seconds=1)
    desk.shop.unreadable.add(order)
    assert (desk.answer(fresh(decision)).state, desk.shop.requests(order)) == ("deferred", [])
    desk.shop.unreadable.clear()
    desk.wait(seconds=1)

    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("verified", 1)


def test_an_outage_of_a_day_withdraws(desk):
    order = desk.shop.add_order()
    desk.shop.unreadable.add(order)
    _, decision = desk.refund(order=order)

    desk.wait(days=1, seconds=1)

    assert fresh(decision).state == "withdrawn"


def test_not_found_means_nothing_if_the_write_never_carried_the_key(desk):
    desk.change_action(
        "order.refund_keyless", lookup={"path": "/effects/{key}", "settles": "PT9S"}, expect=[], depends_on=[]
    )
    order, decision = desk.refund(Fault.LOSE_REPLY, action="order.refund_keyless")
    desk.answer(decision)

    desk.wait(minutes=2, steps=8)

    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("failed_safe", 1)


def test_f02_the_twin_of_an_unknown_write_says_so_and_is_asked_about_again(desk):
    desk.change_action("order.refund_keyless", depends_on=[])
    order, first = desk.refund(Fault.LAND_LATE, action="order.refund_keyless")
    desk.answer(first)
    desk.wait(minutes=2, steps=4)
    _, twin = desk.refund(order=order, action="order.refund_keyless", case="another")
    assert "its result is not yet known" in twin.reasons[-1]
    desk.answer(twin)
    desk.shop.release()

    settle(desk, first, Resolution.HAPPENED)

    assert (fresh(twin).state, len(desk.shop.effects(order))) == ("awaiting_human", 1)
    assert "already went out" in fresh(twin).reasons[-1]
    assert desk.answer(fresh(twin)).state == "verified"


def test_a_retry_does_not_outlive_its_approval(desk):
    order, decision = desk.refund(Fault.THROTTLE)
    desk.answer(decision)

    desk.wait(days=2)

    assert (fresh(decision).state, desk.shop.effects(order)) == ("awaiting_human", [])


def test_checking_again_only_reads(desk):
    order, decision = desk.refund(Fault.LOSE_REQUEST)
    desk.answer(decision)
    desk.switch("HALT")
    desk.wait(minutes=2, steps=4)
    desk.switch("NORMAL")

    settle(desk, decision, Resolution.CHECK_AGAIN)
    desk.wait(seconds=10, steps=3)

    assert (fresh(decision).state, len(desk.shop.requests(order))) == ("failed_safe", 1)


def test_a_nul_hides_no_part_of_a_record(desk):
    assert desk.refund(order=desk.shop.add_order(status="delivered\0, then returned"))[1].state == "denied"
