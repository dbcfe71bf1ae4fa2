"""One tenant's backlog is not in front of another's work."""

from datetime import timedelta

from django.utils import timezone

from decisions import due
from decisions.models import Decision
from tests.support.desk import fresh


def backlog(desk, count, action="order.tag"):
    return [desk.submit(action, {"order_id": f"o{n}", "tag": "late"}).id for n in range(count)]


def test_lanes_with_little_due_go_first_and_backlogs_take_turns(desk, other_desk):
    ours, [theirs] = backlog(desk, due.FEW + 2), backlog(other_desk, 1, "order.untag")

    assert due.take(3, timezone.now()) == [theirs, *ours[:2]]
    assert due.take(100, timezone.now()) == [theirs, *ours]
    assert due.take(3, timezone.now(), leaving={(desk.tenant.id, "order.tag")}) == [theirs]

    later = backlog(other_desk, due.FEW + 2)

    assert {due.take(2, timezone.now())[1] for _ in range(40)} == {ours[0], later[0]}


def test_busy_engines_leave_a_short_lane_to_its_own_engine_but_not_for_long(desk, other_desk):
    ours, [theirs] = backlog(desk, due.FEW + 2), backlog(other_desk, 1)
    now = Decision.objects.get(pk=theirs).next_action_at

    assert due.take(100, now, share=due.Share.SHORT) == [theirs]
    assert due.take(100, now, share=due.Share.BULK) == ours
    assert due.take(100, now + due.LEFT_FOR, share=due.Share.BULK) == [theirs, *ours]


def test_an_engine_takes_what_it_left_before_it_rests(desk, monkeypatch):
    monkeypatch.setattr("decisions.engine.BATCH_SIZE", 2)
    monkeypatch.setattr("decisions.engine.RUSHED_FOR_S", 600)
    monkeypatch.setattr(due, "LEFT_FOR", timedelta(hours=1))
    desk.engine.share_when_rushed = due.Share.BULK
    backlog(desk, 3)

    desk.work()

    assert not Decision.objects.filter(state="proposed").exists()


def test_a_long_wait_for_a_target_looks_seldom_and_still_ends_when_it_is_free(desk):
    script = {"name": "deploy"}
    holder = desk.answer(desk.propose("script.run", script))
    assert desk.call("bot", "POST", f"/decisions/{holder.id}/claim", {}).status_code == 200
    desk.change_action("order.tag", target='"script:deploy"')
    order, decision = desk.tag()
    desk.answer(decision)

    desk.wait(minutes=3)

    assert fresh(decision).next_action_at - timezone.now() > timedelta(seconds=50)
    assert desk.call("bot", "POST", f"/decisions/{holder.id}/report", {"result": "applied"}).status_code == 200
    desk.work()
    assert (fresh(decision).state, len(desk.shop.effects(order))) == ("verified", 1)
