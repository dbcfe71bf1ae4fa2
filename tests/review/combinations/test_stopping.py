"""What is stopped stays stopped, and what fails reaches a person."""

from time import sleep

from decisions import faults
from tests.support.desk import fresh
from tests.support.provider import Fault
from tests.support.racing import in_thread


def test_what_was_stopped_before_its_first_read_goes_to_a_person_when_repeated(desk):
    desk.grant("order.refund")
    order = desk.shop.add_order()
    desk.shop.unreadable.add(order)
    _, refund = desk.refund(order=order, case="c")
    desk.answer(desk.tag(case="c")[1], "stop")
    assert fresh(refund).state == "cancelled"
    desk.shop.unreadable.clear()

    desk.refund(order=order, case="c")

    assert desk.shop.effects(order) == []


def test_nothing_is_sent_again_after_its_case_was_stopped(desk):
    order, refund = desk.refund(Fault.LOSE_REQUEST, case="c")
    _, other = desk.tag(case="c")
    desk.answer(refund)
    assert len(desk.shop.requests(order)) == 1

    desk.answer(other, "stop")
    desk.wait(minutes=1, steps=12)

    assert len(desk.shop.requests(order)) == 1


def test_a_write_that_is_throttled_while_its_case_is_stopped_is_not_retried(desk, transactional_db):
    order, refund = desk.refund(Fault.THROTTLE, case="c")
    _, other = desk.tag(case="c")
    desk.respond(refund, "approve")
    with faults.armed("send.after", lambda: in_thread(lambda: desk.respond(other, "stop")).result()):
        desk.work()
    assert (fresh(other).state, desk.shop.effects(order)) == ("cancelled", [])

    desk.wait(seconds=10)

    assert desk.shop.effects(order) == []


def test_stop_catches_an_edit_that_commits_while_it_waits(desk, transactional_db):
    order, refund = desk.refund(case="c")
    _, other = desk.tag(case="c")
    desk.token("colleague")
    stops = []

    def stop_meanwhile():
        if not stops:
            stops.append(in_thread(lambda: desk.respond(other, "stop", "colleague")))
            sleep(1)

    with faults.armed("respond.checked", stop_meanwhile):
        assert desk.respond(refund, "edit", params={"order_id": order, "cents": 1}).status_code == 200
        assert stops[0].result().status_code == 200
    desk.work()

    assert fresh(refund).superseded_by.state == "cancelled"


def test_an_authorized_write_that_the_provider_refuses_opens_g4(desk):
    failed = desk.answer(desk.refund(Fault.REFUSE)[1])

    assert (failed.state, failed.escalations.get(settled_at=None).kind) == ("failed", "tool_failure")
