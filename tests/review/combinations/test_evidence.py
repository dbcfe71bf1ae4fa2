"""Stale evidence can't be passed off as fresh."""

from tests.support.desk import fresh


def supply(desk, decision, *evidence):
    desk.call("bot", "POST", f"/decisions/{decision.id}/evidence", {"evidence": list(evidence)})
    desk.work()
    return fresh(decision)


def test_dropping_the_date_does_not_make_stale_evidence_fresh(desk):
    desk.change_action("order.refund", evidence=[{"name": "History", "fresh_for": "PT1H"}])
    desk.grant("order.refund")
    order, decision = desk.refund()
    item = {"name": "History", "locator": "ledger:7"}
    assert supply(desk, decision, item | {"retrieved_at": "2020-01-01T00:00:00Z"}).state == "needs_evidence"

    supply(desk, decision, item)

    assert desk.shop.effects(order) == []


def test_a_retried_lot_of_stale_evidence_counts_once(desk):
    _, decision = desk.refund()
    desk.answer(decision, "request_evidence", reason="A photo.")
    item = {"name": "Photo", "locator": "ticket:1", "retrieved_at": "2020-01-01T00:00:00Z"}

    assert [supply(desk, decision, item).state for _ in range(3)] == ["needs_evidence"] * 3
