"""Each race runs twice: with its guard, and as a control without. A control that stops failing proves nothing."""

from contextlib import suppress
from functools import partial

import pytest
from django.db import connection

from decisions import batch, faults, holds, transactions, turns
from decisions.engine import Engine
from decisions.models import Attempt, Decision, Response
from decisions.sharing import Shared
from policy import store
from tests.support.desk import fresh
from tests.support.provider import Fault
from tests.support.racing import Pause, in_thread, race, rendezvous

pytestmark = pytest.mark.django_db(transaction=True)
GUARDED = pytest.mark.parametrize("guarded", [True, False], ids=["guarded", "control"])


def without_row_locks(monkeypatch):
    def read(decisions, **_):
        rows = Decision.objects.filter(id__in=decisions) if isinstance(decisions, list) else decisions
        return list(rows.select_related("agent"))

    monkeypatch.setattr(transactions, "lock", read)
    monkeypatch.setattr(transactions, "lock_versions", lambda ids: {})


@pytest.fixture
def drop_constraint():
    dropped = []

    def drop(model, name):
        [constraint] = [each for each in model._meta.constraints if each.name == name]
        with connection.schema_editor() as editor:
            editor.remove_constraint(model, constraint)
        dropped.append((model, constraint))

    yield drop
    for model, constraint in dropped:
        with connection.cursor() as cursor:
            cursor.execute(f"TRUNCATE {model._meta.db_table} CASCADE")
        with connection.schema_editor() as editor:
            editor.add_constraint(model, constraint)


@GUARDED
def test_t06_two_workers_resume_one_approval_and_pay_once(desk, monkeypatch, drop_constraint, guarded):
    order, decision = desk.refund(action="order.refund_keyless")
    desk.respond(decision, "approve")
    if not guarded:
        without_row_locks(monkeypatch)
        # The lease token and the attempt's number would each stop the second worker by themselves.
        monkeypatch.setattr(batch, "uuid4", lambda: decision.id)
        drop_constraint(Attempt, "attempt_number")

    with rendezvous("pick.locked"), rendezvous("claim.checked"):
        race(Engine().wake, Engine().wake)

    assert len(desk.shop.effects(order)) == (1 if guarded else 2)


@GUARDED
def test_ec_pipe_007_two_refunds_cannot_overdraw_one_order(desk, monkeypatch, guarded):
    order = desk.shop.add_order(total=5_000)
    pair = [desk.refund(order=order, cents=cents)[1] for cents in (4_000, 3_000)]
    for decision in pair:
        desk.respond(decision, "approve")
    monkeypatch.setattr("decisions.engine.BATCH_SIZE", 1)
    if not guarded:
        monkeypatch.setattr(holds, "take", lambda decisions, foreseen: {decision.id for decision in decisions})

    with rendezvous("pick.locked"), rendezvous("send.before"):
        race(Engine().wake, Engine().wake)
    desk.wait(seconds=5)

    assert len(desk.shop.effects(order)) == (1 if guarded else 2)
    if guarded:
        assert sorted(fresh(decision).state for decision in pair) == ["verified", "withdrawn"]


@GUARDED
def test_two_reviewers_approve_at_once_and_one_is_told_so(desk, monkeypatch, guarded):
    _, decision = desk.refund()
    desk.token("lead"), desk.token("colleague")
    if not guarded:
        without_row_locks(monkeypatch)

    with rendezvous("respond.checked"):
        replies = race(*(partial(desk.respond, decision, "approve", who) for who in ("lead", "colleague")))

    assert sorted(reply.status_code for reply in replies) == ([200, 409] if guarded else [200, 200])
    assert Response.objects.count() == (1 if guarded else 2)


@GUARDED
def test_the_same_proposal_under_two_keys_is_one_decision(desk, monkeypatch, drop_constraint, guarded):
    body = {"action": "script.run", "params": {"name": "x"}, "intent": "Run it."}
    desk.token("bot")
    # As in two web processes.
    monkeypatch.setattr(Shared, "__call__", lambda shared, likeness, item: shared._alone(item))
    if not guarded:
        drop_constraint(Decision, "one_open_duplicate")

    with rendezvous("propose.looked"):
        replies = race(*(partial(desk.call, "bot", "POST", "/decisions", body, key) for key in "ab"))

    assert sorted(reply.status_code for reply in replies) == ([200, 201] if guarded else [201, 201])
    assert Decision.objects.count() == (1 if guarded else 2)


@GUARDED
def test_no_claim_under_the_old_rules_commits_after_an_apply_returns(desk, monkeypatch, guarded):
    _, decision = desk.refund()
    desk.respond(decision, "approve")
    if not guarded:
        monkeypatch.setattr(store, "lock_for_change", lambda tenant: None)
    freeze = {"id": "freeze", "actions": ["order.*"], "class": "DENY", "reason": "Audit."}

    with faults.armed("claim.checked", pause := Pause()):
        worker = in_thread(Engine().wake)
        pause.wait_until_reached()
        applying = in_thread(partial(desk.apply, rules=[freeze]))
        with suppress(TimeoutError):
            applying.result(timeout=1.5)
        overtook_the_claim = applying.done()
        pause.resume()
        worker.result(), applying.result()

    assert overtook_the_claim == (not guarded)


@GUARDED
def test_a_worker_paused_past_its_lease_sends_nothing(desk, monkeypatch, guarded):
    order, decision = desk.refund(action="order.refund_keyless")
    desk.respond(decision, "approve")
    if not guarded:
        monkeypatch.setattr("decisions.stages.send.SEND_WITHIN", turns.LEASE * 1_000)

    with faults.armed("send.before", pause := Pause()):
        sleeper = in_thread(Engine().wake)
        pause.wait_until_reached()
        desk.wait(minutes=3, steps=6)
        assert fresh(decision).state == "failed_safe"
        pause.resume()
        sleeper.result()

    assert len(desk.shop.requests(order)) == (0 if guarded else 1)
    assert decision.attempts.get().outcome == ("NOT_APPLIED" if guarded else "APPLIED")


def test_a_paused_workers_result_is_recorded_against_its_own_attempt(desk):
    order, decision = desk.refund(Fault.ACCEPT_LATER, action="order.refund_keyless")
    desk.respond(decision, "approve")

    with faults.armed("send.after", pause := Pause()):
        sleeper = in_thread(Engine().wake)
        pause.wait_until_reached()
        desk.wait(seconds=30)
        assert fresh(decision).state == "reconciling"
        desk.shop.release()
        pause.resume()
        sleeper.result()

    assert (fresh(decision).state, decision.attempts.get().outcome) == ("verified", "PENDING")
    assert len(desk.shop.requests(order)) == 1


def test_a_rejection_during_the_claims_read_wins(desk):
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    [picked] = turns.pick(1)
    [read] = picked.calls
    read.result = read.run()

    assert desk.respond(decision, "reject").status_code == 200
    [finished] = turns.finish([read])

    assert (finished.calls, fresh(decision).state, desk.shop.requests(order)) == ([], "rejected", [])


def test_a_worker_passes_over_what_another_has_locked(desk):
    first, second = (desk.submit("script.run", {"name": name}) for name in "ab")

    with transactions.locked(Decision.objects.filter(pk=first.pk)):
        in_thread(Engine().wake).result(timeout=10)

    assert (fresh(first).state, fresh(second).state) == ("proposed", "awaiting_human")
