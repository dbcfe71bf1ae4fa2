"""Quorums, disagreements, rejections and edits."""

from tests.support.desk import fresh


def test_a_quorum_takes_two_different_people(desk):
    order, decision = desk.refund(cents=100_001)

    assert desk.answer(decision).state == "awaiting_human"
    assert desk.respond(decision, "approve").status_code == 409
    assert desk.shop.requests(order) == []
    assert desk.answer(decision, who="colleague").state == "verified"


def test_a_critical_action_needs_an_owner_among_its_two(desk):
    desk.change_action("order.refund", visibility="public")
    order, decision = desk.refund()

    desk.answer(decision)
    assert (desk.answer(decision, who="colleague").state, desk.shop.requests(order)) == ("awaiting_human", [])
    assert desk.answer(decision, who="owner").state == "verified"


def test_f09_a_rejected_proposal_is_denied_for_a_day_with_the_reason(desk):
    order, decision = desk.refund(case="ticket-1")
    desk.answer(decision, "reject", reason="They were already given credit.")

    _, repeat = desk.refund(order=order, case="ticket-1")
    _, elsewhere = desk.refund(order=order, case="ticket-2")
    desk.skip(days=1)
    _, later = desk.refund(order=order, case="ticket-1")

    assert repeat.state == "denied"
    assert "They were already given credit." in repeat.reasons[0]
    assert any("was rejected" in reason for reason in elsewhere.reasons)
    assert later.state == "awaiting_human"


def test_f03_a_repeat_of_a_paid_refund_asks_again_and_says_so(desk):
    order, decision = desk.refund()
    desk.answer(decision)

    _, repeat = desk.refund(order=order)

    assert (repeat.state, len(desk.shop.effects(order))) == ("awaiting_human", 1)
    assert any("already went out" in reason for reason in repeat.reasons)


def test_t08_a_disagreement_waits_for_someone_who_took_no_side(desk):
    order, decision = desk.refund(action="order.refund_held")
    desk.answer(decision)

    assert desk.answer(decision, "reject", "colleague").state == "on_hold"
    assert desk.respond(decision, "approve", "colleague").status_code == 403
    desk.wait(hours=2)
    assert desk.shop.requests(order) == []

    assert desk.answer(decision, who="owner").state == "holding"
    desk.wait(hours=1)
    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("verified", 1)


def test_an_approver_may_change_their_mind_until_the_claim(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")

    assert desk.answer(decision, "reject").state == "rejected"
    assert desk.shop.requests(order) == []


def test_a_rejection_after_the_claim_says_what_happened(desk):
    _, decision = desk.refund()
    desk.answer(decision)

    late = desk.respond(decision, "reject", "colleague")

    assert late.status_code == 409
    assert "Lead" in late.json()["detail"]
    assert "Done and confirmed" in late.json()["detail"]


def test_f10_an_edit_is_checked_from_the_start(desk):
    order, decision = desk.refund(case="ticket-1")

    edited = desk.answer(decision, "edit", params={"order_id": order, "cents": 2_000_001}).superseded_by

    assert (edited.state, edited.reasons, edited.case) == ("denied", ["Finance handles large refunds."], "ticket-1")
    assert desk.respond(decision, "approve").status_code == 409


def test_an_edit_that_changes_nothing_or_duplicates_another_is_refused(desk):
    order, decision = desk.refund()
    _, other = desk.refund(order=order, cents=1)

    assert desk.respond(decision, "edit", params=decision.params).status_code == 400
    assert desk.respond(decision, "edit", params=other.params).status_code == 409
    assert (fresh(decision).state, decision.responses.count()) == ("awaiting_human", 0)


def test_under_separation_no_editor_may_approve(desk):
    desk.apply(gates={"desk": {"reviewers": "leads", "separation": True}})
    order, decision = desk.refund()
    once = desk.answer(decision, "edit", params={"order_id": order, "cents": 1}).superseded_by
    twice = desk.answer(once, "edit", "colleague", params={"order_id": order, "cents": 2}).superseded_by

    assert [desk.respond(twice, "approve", who).status_code for who in ("lead", "colleague")] == [403, 403]
    assert desk.answer(twice, who="owner").state == "verified"


def test_nobody_answers_what_is_about_them(desk):
    desk.change_action("order.refund", subject=f'"{desk.email("owner").upper()}"')
    _, decision = desk.refund()

    assert [desk.respond(decision, kind, "owner").status_code for kind in ("approve", "reject")] == [403, 403]
