from datetime import timedelta

import pytest

from decisions.models import Escalation
from tests.support.desk import SURE, fresh


def oblige(desk, *obligations, actions=("order.*",)):
    first = len(desk.file["rules"])
    rules = [
        {"id": f"r{n}", "actions": list(actions), "reason": "Policy."} | each
        for n, each in enumerate(obligations, first)
    ]
    desk.apply(rules=rules)


def test_obligations_merge_to_the_strictest(desk):
    oblige(desk, {"quorum": 2, "expiry": "PT2H", "window": "PT1M"}, {"quorum": 3, "expiry": "PT1H", "window": "PT9M"})
    _, decision = desk.refund()
    assert (decision.quorum, decision.deadline - decision.moved_at) == (3, timedelta(hours=1))

    for who in ("lead", "colleague", "owner"):
        decision = desk.answer(decision, who=who)

    assert (decision.state, decision.hold_until - decision.moved_at) == ("holding", timedelta(minutes=9))


def test_ec_pipe_005_an_edit_that_crosses_the_limit_needs_a_quorum(desk):
    order, decision = desk.refund(cents=42_000)

    edited = desk.answer(decision, "edit", params={"order_id": order, "cents": 260_000}).superseded_by

    assert (decision.quorum, edited.quorum, desk.answer(edited).state) == (1, 2, "awaiting_human")
    assert desk.answer(edited, who="colleague").state == "verified"
    assert desk.shop.orders[order]["refunded"] == 260_000


def test_a_rule_routes_to_another_gate_and_two_routes_go_to_the_owners(desk):
    desk.apply(gates={"money": {"reviewers": "finance"}})
    oblige(desk, {"route": "money", "when": "amount > 100"}, {"route": "desk", "when": "amount > 200"})
    routed, contested = (desk.refund(cents=cents)[1] for cents in (101, 201))

    assert [desk.respond(routed, "approve", who).status_code for who in ("lead", "accountant")] == [404, 200]
    assert [desk.respond(contested, "approve", who).status_code for who in ("lead", "accountant", "owner")] == [
        404,
        404,
        200,
    ]


def test_on_expiry_can_skip_the_backup(desk):
    desk.apply(gates={"desk": {"reviewers": "leads", "backup": "finance", "expiry": "PT1H"}})
    oblige(desk, {"on_expiry": "expire"})
    _, decision = desk.refund()

    desk.wait(hours=1)

    assert fresh(decision).state == "expired"


@pytest.mark.parametrize("obligation", [{"max_blast_radius": 0.4}, {"max_novelty": 0.2}, {"min_confidence": 0.75}])
def test_a_rule_can_tighten_a_score(desk, obligation):
    desk.earn()

    oblige(desk, obligation)

    assert desk.tag(**SURE)[1].state == "awaiting_human"


def test_no_rule_loosens_the_platforms_own_limits(desk):
    desk.earn()
    oblige(desk, {"class": "AUTONOMOUS", "max_blast_radius": 1.0, "min_confidence": 0.0})

    assert desk.tag(**SURE | {"self_confidence": 0.5})[1].state == "awaiting_human"
    desk.change_action("order.tag", visibility="team")
    assert desk.tag(**SURE)[1].state == "awaiting_human"


def test_a_rule_that_errors_tightens_and_reaches_attention_once(desk):
    desk.earn()
    oblige(desk, {"class": "PROPOSE_CONFIRM", "when": "world.order.absent > 1"})

    decisions = [desk.tag(**SURE)[1] for _ in range(2)]

    assert {decision.state for decision in decisions} == {"awaiting_human"}
    assert "Rule r2 could not be checked" in Escalation.objects.get(kind="rule_error").summary
