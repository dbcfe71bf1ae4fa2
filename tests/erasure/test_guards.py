"""What an erasure must never cost: an effect made twice, an open decision, history, or something on hold."""

import pytest
from django.core.management import CommandError
from django.db import DatabaseError, transaction
from django.utils import timezone

from decisions.erasure import requesting, scope, steps
from decisions.models import Charge, Decision, Erasure, Event, LegalHold, Meter, Precheck, Snapshot
from inbox.erasure.naming import whom_of
from inbox.erasure.tables import CATALOGUE
from receipts import erasure
from receipts.models import Disclosure, Receipt
from tests.erasure.conftest import JANE, erase, janes_order, sayso
from tests.support.desk import fresh


def test_erasing_lets_nothing_happen_twice(desk, worker):
    limit = {"count": 3, "per": "P7D", "each": "world.order.customer.email"}
    rule = {"id": "few", "actions": ["order.refund"], "class": "PROPOSE_CONFIRM", "reason": "A few.", "limit": limit}
    desk.apply(rules=[rule])
    desk.grant("order.refund")
    order = janes_order(desk)
    body = {"action": "order.refund", "params": {"order_id": order, "cents": 500}, "intent": "Refund."}
    first = desk.call("bot", "POST", "/decisions", body, key="once").json()
    desk.work()
    _, rejected = desk.tag(order=order)
    desk.answer(rejected, "reject", reason="No.")
    charged = dict(Meter.objects.values_list("key", "used"))
    erase(JANE)

    again = desk.call("bot", "POST", "/decisions", body, key="once").json()
    assert (again["id"], again["state"], again["erased"], again["params"]) == (first["id"], "verified", True, {})
    assert dict(Meter.objects.values_list("key", "used")) == charged
    repeat = desk.propose("order.refund", body["params"])
    assert (repeat.state, "already went out" in " ".join(repeat.reasons)) == ("awaiting_human", True)
    assert desk.tag(order=order)[1].state == "denied"
    assert "was rejected" in " ".join(desk.tag(order=order, tag="other")[1].reasons)
    undo = desk.respond(fresh(rejected), "undo", digest=rejected.digest)
    assert (undo.status_code, "were erased" in undo.text) == (409, True)
    assert len(desk.shop.effects(order)) == 1

    desk.skip(days=8)
    worker()
    assert set(Decision.objects.exclude(erased_at=None).values_list("repeat_hash", "target")) == {("", "")}
    assert not Charge.objects.filter(meter__contains="/rule/few/").exists()
    assert desk.call("bot", "POST", "/decisions", body, key="once").json()["id"] == first["id"]


def test_an_erasure_waits_for_what_is_open_or_held_and_goes_on_in_batches(desk, other_desk, worker, monkeypatch):
    monkeypatch.setattr(scope, "MOST_AT_ONCE", 1)
    order = janes_order(desk)
    early = [desk.propose("order.refund", {"order_id": order, "cents": cents}) for cents in (1, 2)]
    elsewhere = other_desk.answer(other_desk.tag(order=order)[1], "reject")
    with pytest.raises(CommandError, match="has to be settled first"):
        erase(JANE)
    with pytest.raises(CommandError, match="could match other people"):
        erase("104")
    assert [desk.answer(each, "reject").state for each in early] == ["rejected", "rejected"]
    with pytest.raises(CommandError, match=f"type {JANE} exactly"):
        sayso("erase", "acme", JANE, "--confirm", "yes")
    assert "Decisions: 2" in sayso("erase", "acme", JANE)
    assert not Erasure.objects.exists()

    job = requesting.preview(desk.tenant, whom_of(desk.tenant, [JANE]), by=None, now=timezone.now())
    worker()
    requesting.confirm(desk.tenant, job.id, JANE, by=None, now=timezone.now())
    steps.advance(job.id, CATALOGUE)
    _, late = desk.tag(order=order)
    sayso("hold", "acme", "--person", JANE.upper(), "--reason", "She is suing.")
    worker()
    assert [bool(fresh(each).erased_at) for each in early] == [True, False]

    sayso("hold", "acme", "--release", str(LegalHold.objects.get().id), "--reason", "Settled.")
    desk.skip(minutes=2)
    worker()
    job.refresh_from_db()
    assert (job.state, job.obstacles[0][2], fresh(late).params) == ("erasing", str(late.id), late.params)

    desk.answer(late)
    desk.skip(minutes=2)
    worker()
    job.refresh_from_db()
    assert (job.state, job.whom, job.counts["Decisions"]) == ("done", {}, {"erased": 3})
    assert set(Disclosure.objects.filter(value__icontains=JANE).values_list("receipt", flat=True)) == {elsewhere.id}
    assert Receipt.objects.filter(kind__startswith="legal_hold").count() == 2


def test_history_changes_only_in_its_values_and_under_its_own_tenants_erasure(desk, other_desk):
    marked, unmarked = (desk.answer(desk.tag()[1], "reject") for _ in range(2))
    Decision.objects.filter(pk=marked.pk).update(erased_at=timezone.now())
    events = Event.objects.filter(decision=marked)

    def is_refused(change):
        try:
            with transaction.atomic():
                return not change()
        except DatabaseError as error:
            return "Cannot update or delete" in str(error)

    def sealed(tenant):
        return erasure.sealed(tenant.id, Disclosure.objects.none(), {}, [], now=timezone.now())

    def blank_notes():
        return events.update(note="")

    assert is_refused(blank_notes)
    with sealed(other_desk.tenant):
        assert is_refused(blank_notes) and is_refused(Snapshot.objects.all().delete)
    with sealed(desk.tenant):
        assert not is_refused(blank_notes)
        assert is_refused(lambda: events.update(note="", kind="decision.verified"))
        assert is_refused(events.delete)
        assert is_refused(lambda: Event.objects.filter(decision=unmarked).update(note=""))
        assert is_refused(lambda: Precheck.objects.filter(decision=marked).update(verdict="EXECUTE"))
        assert is_refused(lambda: Snapshot.objects.update(value={}))
        assert is_refused(lambda: Receipt.objects.update(text=""))
    assert is_refused(blank_notes)


def test_retention_is_off_until_set_and_passes_over_what_is_recent_open_or_held(desk, worker, chain_verifies):
    desk.change_gate(expiry="P90D")
    old, held = (
        desk.answer(desk.refund(order=each)[1]) for each in (desk.shop.add_order(note="Old"), janes_order(desk))
    )
    _, waiting = desk.refund()
    desk.skip(days=40)
    recent = desk.answer(desk.refund()[1])

    def erased_a_day_later():
        worker()
        desk.skip(days=1, minutes=2)
        worker()
        return [each for each in (old, held, waiting, recent) if fresh(each).erased_at]

    assert erased_a_day_later() == []
    desk.apply(tenant={"retention_days": 30})
    worker()
    worker()
    assert fresh(old).erased_at is None

    sayso("hold", "acme", "--everything", "--reason", "An audit.")
    assert erased_a_day_later() == []
    sayso("hold", "acme", "--person", JANE, "--reason", "She is suing.")
    sayso("hold", "acme", "--release", str(LegalHold.objects.get(whom=None).id), "--reason", "Over.")
    assert erased_a_day_later() == [old]
    assert not Snapshot.objects.filter(value__contains="Old").exists()
    assert "more than 30 days old" in desk.browser("lead").get(f"/decisions/{old.id}").text
    assert "Replayed" in sayso("replay", "acme")
    assert chain_verifies()
