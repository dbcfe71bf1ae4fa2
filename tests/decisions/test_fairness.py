"""One tenant's backlog is not in front of another's work."""

from django.utils import timezone

from decisions import due


def backlog(desk, count, action="order.tag"):
    return [desk.submit(action, {"order_id": f"o{n}", "tag": "late"}).id for n in range(count)]


def test_lanes_with_little_due_go_first_and_backlogs_take_turns(desk, other_desk):
    ours, [theirs] = backlog(desk, due.FEW + 2), backlog(other_desk, 1, "order.untag")

    assert due.take(3, timezone.now()) == [theirs, *ours[:2]]
    assert due.take(100, timezone.now()) == [theirs, *ours]
    assert due.take(3, timezone.now(), leaving={(desk.tenant.id, "order.tag")}) == [theirs]

    later = backlog(other_desk, due.FEW + 2)

    assert {due.take(2, timezone.now())[1] for _ in range(40)} == {ours[0], later[0]}
