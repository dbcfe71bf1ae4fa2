from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from decisions import replay
from decisions.models import Precheck
from policy import store
from policy.definitions import Rule
from tests.support.desk import SURE
from tests.support.provider import Fault


@pytest.fixture
def history(desk):
    standing = {"id": "small", "actions": ["order.refund"], "total": 100, "per": "P1D", "until": "2099-01-01"}
    desk.earn()
    desk.apply(standing=[standing | {"signed_by": [desk.email("lead")]}], budgets={"model": {"per_day": 1_000}})
    desk.refund(cents=60, model_cost=3)
    desk.answer(desk.refund(Fault.LOSE_REQUEST, cents=60)[1])
    desk.tag(Fault.SIDE_EFFECT, **SURE)
    desk.propose("order.refund", {"order_id": "none", "cents": 1})
    desk.propose("unheard.of", {"float": 5.0})
    desk.shop.unreadable.add(order := desk.shop.add_order())
    desk.refund(order=order)
    desk.switch("SHADOW")
    desk.tag()
    desk.switch("NORMAL")
    desk.wait(seconds=2)


def test_i7_every_precheck_replays_to_the_same_answer_with_the_network_off(desk, history, monkeypatch):
    desk.apply(rules=[{"id": "later", "actions": ["*"], "class": "DENY", "reason": "No."}])
    desk.change_action("order.refund", amount="params.cents * 2")
    desk.shop.close()
    monkeypatch.setattr("connectors.registry.build", lambda _: pytest.fail("a provider was called"))
    for cache in (store.rulebook, store._stamped, store._activated):
        cache.cache_clear()
    desk.skip(days=400)

    call_command("replay", "acme", stdout=(output := StringIO()))

    assert len(set(Precheck.objects.values_list("verdict", flat=True))) == 5
    assert output.getvalue() == f"Replayed {Precheck.objects.count()}, and every pre-check gave the same answer.\n"


def test_a_replay_fails_when_an_answer_differs(desk, history, monkeypatch):
    monkeypatch.setattr("policy.novelty.CONFIRMED_FIRST", 1)

    with pytest.raises(CommandError, match="gave another answer"):
        call_command("replay", "acme", stderr=(errors := StringIO()))

    assert "first_of_kind" in errors.getvalue()


def test_a_replay_stays_inside_its_tenant(desk, other_desk):
    theirs = other_desk.refund()[1]

    with pytest.raises(CommandError, match="has no pre-check"):
        call_command("replay", "acme", str(theirs.id))


def test_a_draft_is_compared_with_the_active_rules_over_history(desk, other_desk):
    other_desk.refund()
    for _ in range(3):
        desk.answer(desk.tag(**SURE)[1])
    rejected = desk.answer(desk.tag(**SURE)[1], "reject")
    large, small = (desk.refund(cents=cents)[1] for cents in (900, 100))
    held = desk.refund(action="order.refund_held")[1]
    draft = [
        {"id": "tags", "actions": ["order.tag"], "class": "AUTONOMOUS"},
        {"id": "two", "actions": ["order.refund"], "when": "amount > 500", "quorum": 2},
        {"id": "vip", "actions": ["order.refund_held"], "when": "world.order.vip == true", "class": "DENY"},
    ]
    rows = replay.first_prechecks(desk.tenant, timezone.now() - timedelta(days=1))

    rules = [Rule.model_validate(rule | {"reason": "Draft."}) for rule in draft]
    found = {each.decision_id: each for each in replay.compare(desk.tenant, rows, rules)}

    shifts = [found[decision.id].shift for decision in (rejected, large, small, held)]
    assert (len(found), shifts) == (7, ["looser", "stricter", "same", "unknown"])
    assert [each.decision_id for each in found.values() if each.skips_a_rejection] == [rejected.id]
