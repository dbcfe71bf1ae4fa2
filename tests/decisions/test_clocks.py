"""A worker whose clock is wrong. Postgres keeps the true time, whatever this process is told."""

import pytest

from config.celery import app
from decisions import clock as clocks
from decisions import faults, loop, turns
from decisions.clock import MAY_DIFFER_S, WrongClock, clock
from decisions.transactions import for_tenant
from tests.support.desk import fresh
from tests.support.provider import Fault


@pytest.fixture
def watch(monkeypatch):
    def watch(is_watched=True):
        for name, value in vars(clocks.Clock()).items():
            monkeypatch.setattr(clock, name, value)
        clock.is_watched = is_watched

    return watch


@pytest.mark.parametrize(("is_watched", "state"), [(True, "awaiting_human"), (False, "expired")], ids=["", "control"])
def test_a_worker_that_is_days_ahead_leaves_decisions_alone(desk, watch, caplog, is_watched, state):
    _, decision = desk.refund()
    watch(is_watched)

    desk.wait(days=2, steps=4)

    assert fresh(decision).state == state
    assert ("The worker rests until they agree" in caplog.text) == is_watched


def test_a_clock_that_jumps_after_the_worker_has_looked_at_it_decides_nothing(desk, watch):
    _, decision = desk.refund()
    watch()
    assert clock.is_right()

    desk.skip(days=2)

    with pytest.raises(WrongClock):
        list(turns.pick(10))
    with pytest.raises(WrongClock), for_tenant(decision.tenant_id):
        pass
    assert fresh(decision).next_action_at == decision.next_action_at


@pytest.mark.parametrize(("is_watched", "requests"), [(True, 0), (False, 1)], ids=["", "control"])
def test_a_clock_that_jumps_back_cannot_make_a_late_write_look_early(desk, watch, monkeypatch, is_watched, requests):
    order, decision = desk.refund()
    watch(is_watched)

    def jump_back():
        desk.skip(hours=-1)
        monkeypatch.setattr(loop, "DATABASE_PATIENCE_S", 0)  # or it would wait for the clock to come right

    with faults.armed("send.before", jump_back):
        desk.answer(decision)

    assert len(desk.shop.requests(order)) == requests


def test_a_worker_goes_on_once_its_clock_is_put_right(desk, watch):
    watch()
    order, decision = desk.refund()
    desk.respond(decision, "approve")

    desk.wait(hours=1)
    assert not desk.shop.requests(order)
    desk.wait(hours=-1)

    assert fresh(decision).state == "verified"


@pytest.mark.parametrize(("is_watched", "effects"), [(True, 1), (False, 2)], ids=["", "control"])
def test_a_worker_that_is_a_little_ahead_does_not_resend_before_it_settles(desk, watch, is_watched, effects):
    write = {"method": "POST", "path": "/orders/{params.order_id}/refunds?key={key}", "body": "params"}
    desk.change_action("order.refund_keyless", write=write, lookup={"path": "/effects/{key}", "settles": "PT9S"})
    desk.apply(connections={"keyless": desk.file["connections"]["keyless"] | {"verify_timeout": "PT1S"}})
    watch(is_watched)
    order, decision = desk.refund(Fault.LAND_LATE, action="order.refund_keyless")
    desk.answer(decision)

    desk.wait(seconds=9.5)
    desk.shop.release()

    assert len(desk.shop.effects(order)) == effects


def test_no_message_of_the_scheduler_has_expired_by_a_clock_that_is_allowed():
    assert min(entry["options"]["expires"] for entry in app.conf.beat_schedule.values()) > MAY_DIFFER_S
