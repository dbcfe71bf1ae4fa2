"""An erasure beside the engine, a response and another writer, each on a connection of its own."""

import pytest
from django.db import connection
from django.utils import timezone

from connectors.interface import Outcome, Written
from decisions import faults, turns
from decisions.erasure import requesting, steps
from decisions.models import Attempt, Decision, Discrepancy, Erasure, Precheck, Snapshot
from decisions.stages import record, send
from decisions.transactions import for_tenant, locked
from inbox.erasure.naming import whom_of
from inbox.erasure.tables import CATALOGUE
from receipts.models import Disclosure
from tests.erasure.conftest import JANE, erase, janes_order
from tests.support.desk import fresh
from tests.support.install import until
from tests.support.racing import Pause, in_thread


def confirmed(desk):
    job = requesting.preview(desk.tenant, whom_of(desk.tenant, [JANE]), by=None, now=timezone.now())
    carry_on(job)
    requesting.confirm(desk.tenant, job.id, JANE, by=None, now=timezone.now())
    return job


def carry_on(job):
    steps.work(job.id, CATALOGUE, patience_s=600)
    return Erasure.objects.get(pk=job.pk).state


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute("SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)")
        return cursor.fetchone()[0]


def erasing_during(job, point, other):
    """`other` stops at the point with its locks held, until the erasure has come up against one."""
    with faults.armed(point, pause := Pause()):
        first = in_thread(other)
        pause.wait_until_reached()
        erasing = in_thread(lambda: carry_on(job))
        until(lambda: erasing.done() or someone_waits_for_a_lock())
        pause.resume()
        return first.result(60), erasing.result(60)


def places_that_name_jane():
    columns = {Disclosure: "value", Snapshot: "value", Precheck: "result", Attempt: "reply", Decision: "params"}
    return [model for model, column in columns.items() if model.objects.filter(**{f"{column}__icontains": JANE})]


def test_an_edit_that_commits_while_the_erasure_waits_is_erased_too(desk, transactional_db):
    job = confirmed(desk)
    order, decision = desk.tag(order=janes_order(desk), tag=JANE)
    edit = {"params": {"order_id": order, "tag": f"ask {JANE}"}}
    desk.token("lead")

    reply, state = erasing_during(job, "respond.checked", lambda: desk.respond(decision, "edit", **edit))

    assert (reply.status_code, state) == (200, "erasing")
    desk.work()
    assert desk.answer(fresh(decision).superseded_by).state == "verified"
    assert (carry_on(job), places_that_name_jane(), len(desk.shop.effects(order))) == ("done", [], 1)


@pytest.mark.thorough
def test_an_undo_that_commits_while_the_erasure_waits_is_carried_out_first(desk, transactional_db, chain_verifies):
    order, decision = desk.tag(order=janes_order(desk))
    decision, job = desk.answer(decision), confirmed(desk)

    reply, state = erasing_during(job, "respond.checked", lambda: desk.respond(decision, "undo"))

    assert (reply.status_code, state, fresh(decision).erased_at) == (200, "erasing", None)
    desk.work()
    assert (carry_on(job), places_that_name_jane(), desk.shop.orders[order]["tags"]) == ("done", [], [])
    assert chain_verifies()


@pytest.mark.thorough
def test_a_write_that_is_out_is_made_once_and_then_erased(desk, transactional_db, chain_verifies):
    job = confirmed(desk)
    order, decision = desk.refund(order=janes_order(desk))
    desk.respond(decision, "approve")

    assert erasing_during(job, "send.after", desk.work)[1] == "erasing"

    assert (carry_on(job), places_that_name_jane(), len(desk.shop.effects(order))) == ("done", [], 1)
    assert fresh(decision).state == "verified" and chain_verifies()


def test_a_finding_that_is_being_sealed_does_not_deadlock_with_the_erasure(desk, transactional_db):
    decision = desk.answer(desk.refund(order=janes_order(desk))[1])
    job = confirmed(desk)

    def report():
        with for_tenant(decision.tenant_id) as batch:
            where = {"tenant_id": decision.tenant_id, "connection": "shop", "decision": decision}
            Discrepancy.objects.create(**where, kind="gone", name="a", summary="It is gone.", found_at=batch.now)
            batch.addenda.append(record.addendum(decision, "discrepancy", {}, private={"summary": JANE}))

    assert erasing_during(job, "batch.flushed", report)[1] == "done"
    assert places_that_name_jane() == []


def test_what_a_provider_answers_after_the_erasure_is_not_kept(desk):
    desk.change_action("order.refund", outcome={"after": "PT1H", "that": "true"})
    decision = desk.answer(desk.refund(order=janes_order(desk))[1])
    desk.skip(hours=2)
    [read] = [call for batch in turns.pick(10) for call in batch.calls]
    read.result = read.run()
    decision.attempts.update(reported=False)  # as if its worker had been taken for dead
    late = send.Sent(decision.attempts.get().id, Written(Outcome.APPLIED, "", reply={"email": JANE}))

    erase(JANE)
    list(turns.finish([read]))
    with locked([decision.id]) as batch:
        send.record_results(batch, [(batch.decisions[decision.id], late)])

    assert (places_that_name_jane(), fresh(decision).outcome, fresh(decision).errors) == ([], "", 0)
