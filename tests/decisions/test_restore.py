"""The database is turned back and the provider is not. A savepoint stands in for the backup."""

from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.utils import timezone

from config.backup import latch
from decisions import authorizing, replay
from decisions.models import Decision, Escalation
from decisions.refusals import NotAllowed, Refusal
from decisions.settling import Resolution, settle
from inbox import restoring
from inbox.audit import upkeep
from inbox.models import Delivery
from org.models import Token
from receipts.checkpoints import sign_checkpoint
from receipts.models import Receipt
from receipts.verifier import command
from tests.decisions.test_groups import ANNOUNCE
from tests.decisions.test_recovery import one_turn
from tests.support.desk import fresh
from tests.support.provider import Fault

LOOKUP = {"path": "/effects/{key}", "settles": "PT10S"}


@contextmanager
def forgotten(desk, *, quarantine=True):
    backed_up_at = timezone.now()
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    if quarantine:
        restoring.quarantine(backed_up_at)
        Token.objects.update(suspended_at=None)  # tests/connect/test_suspended.py covers them
        desk.work()


def resume(desk):
    assert desk.switch("NORMAL").status_code == 200
    desk.wait(minutes=6, steps=3)


def item(decision):
    return Escalation.objects.get(decision=decision, settled_at=None)


def review(desk, who="owner"):
    settle(desk.person(who), Escalation.objects.get(kind="restored"), Resolution.DEALT_WITH, "All checked.")


def blind(desk, name):
    """With nothing in a read by which Sayso could notice that it has been paid."""
    desk.change_action(name, depends_on=[], expect=[], may_change=None)


@pytest.mark.parametrize(("quarantine", "payments"), [(True, 1), (False, 2)], ids=["restored", "control"])
def test_an_approval_from_before_the_backup_does_not_pay_again(desk, shop, quarantine, payments):
    blind(desk, "order.refund_keyless")
    order, decision = desk.refund(action="order.refund_keyless")
    desk.respond(decision, "approve")

    with forgotten(desk, quarantine=quarantine):
        desk.work()
    resume(desk)

    assert len(shop.effects(order)) == payments


@pytest.mark.parametrize("hours", [0, pytest.param(25, marks=pytest.mark.thorough)], ids=["in_time", "key_forgotten"])
def test_whatever_was_open_and_then_paid_is_never_sent_again(desk, shop, hours):
    desk.change_action("order.refund", lookup=LOOKUP)
    desk.apply(actions={"order.refund_blind": desk.file["actions"]["order.refund_keyless"]})
    blind(desk, "order.refund_blind")
    actions = ("order.refund", "order.refund_keyless", "order.refund_blind")
    waiting, ready, executing = ([desk.refund(action=each) for each in actions] for _ in range(3))
    holding = desk.refund(action="order.refund_held")
    desk.answer(holding[1])
    for _, decision in executing:
        desk.respond(decision, "approve")
    writes = one_turn(one_turn())
    for _, decision in ready:
        desk.respond(decision, "approve")
    new = (order := shop.add_order()), desk.submit("order.refund", {"order_id": order, "cents": 1})
    everything = [*waiting, *ready, *executing, holding, new]

    with forgotten(desk):
        one_turn(writes)
        desk.work()
        for _, decision in (*waiting, new):
            desk.answer(fresh(decision))
        desk.answer(fresh(holding[1]), "now")
        assert [len(shop.effects(order)) for order, _ in everything] == [1] * 11
        desk.skip(hours=hours)
    assert "Set by the operator" in desk.browser("owner").get("/status").text
    resume(desk)

    assert [len(shop.requests(order)) for order, _ in everything] == [1] * 11
    assert [fresh(decision).state for _, decision in executing] == ["verified", "verified", "failed_safe"]
    assert [item(decision).summary[:28] for _, decision in (*waiting, *ready, new)] == [
        *["The provider has a record of", "The expected change is there", "Its records have changed sin"] * 2,
        "Sayso has no way to look for",
    ]
    owner, paid = desk.browser("owner"), ready[0][1]
    page = owner.get("/attention").text
    assert "Sayso has forgotten" in page and "Nothing has been sent" not in page
    assert {owner.get(f"/decisions/{decision.id}").status_code for _, decision in everything} == {200}
    assert owner.get(f"/attention/{item(new[1]).id}").status_code == 200
    assert desk.call("bot", "GET", f"/decisions/{paid.id}").json()["uncertain"]
    assert desk.call("bot", "POST", f"/decisions/{paid.id}/withdraw").status_code == 409
    assert desk.respond(fresh(paid), "approve").status_code == 409
    with pytest.raises(Refusal):
        settle(desk.person("owner"), item(paid), Resolution.GO_ON, "I saw nothing.")
    for decision in (paid, new[1]):
        settle(desk.person("owner"), item(decision), Resolution.HAPPENED, "It is on the statement.")
        assert fresh(decision).succeeded and owner.get(f"/decisions/{decision.id}").status_code == 200


def test_a_write_that_never_arrived_is_not_sent_again_though_its_key_is_honoured(desk, shop):
    """A person may since have said that it did not happen, and had it paid under another key."""
    order, decision = desk.refund()
    desk.respond(decision, "approve")
    one_turn(one_turn())

    with forgotten(desk):
        pass
    resume(desk)

    assert (fresh(decision).state, shop.requests(order)) == ("failed_safe", [])
    with pytest.raises(IntegrityError), transaction.atomic():
        Decision.objects.filter(pk=decision.pk).update(uncertain=False)


def test_what_never_went_out_goes_on_with_its_own_key_after_a_fresh_approval(desk, shop):
    desk.grant("order.refund", when="amount < 100")
    order, approved = desk.refund()
    desk.respond(approved, "approve")
    unchecked = desk.submit("order.refund", {"order_id": (other := shop.add_order()), "cents": 1})

    with forgotten(desk):
        pass
    resume(desk)
    review(desk)
    settle(desk.person("lead"), item(approved), Resolution.CHECK_AGAIN, "")
    desk.work()
    for decision in (approved, unchecked):
        settle(desk.person("owner"), item(decision), Resolution.GO_ON, "Nothing on the statement.")
    desk.work()

    assert [fresh(each).state for each in (approved, unchecked)] == ["awaiting_human"] * 2
    assert "Check that this was not done" in desk.browser("lead").get(f"/decisions/{approved.id}").text
    assert (shop.requests(order), shop.requests(other)) == ([], [])
    assert desk.answer(fresh(approved)).state == "verified"
    assert [each.key for each in shop.effects(order)] == [str(approved.id)]
    assert not any(changes for _, changes in replay.recompute(desk.tenant, replay.prechecks_of(desk.tenant)))


def test_a_worker_that_meets_a_half_restored_database_gets_no_write_to_make(desk):
    _, decision = desk.refund()
    desk.respond(decision, "approve")
    latch.close(timezone.now())

    assert one_turn(one_turn()) == []
    assert (fresh(decision).errors, decision.attempts.count()) == (1, 0)


def test_an_agent_is_not_granted_its_tool_again(desk):
    ready, claimed = (desk.answer(desk.propose("script.run", {"name": name})) for name in "ab")

    def claim(decision):
        return desk.call("bot", "POST", f"/decisions/{decision.id}/claim", {"claim_id": "c" * 20}).status_code

    assert claim(claimed) == 200
    with forgotten(desk):
        assert claim(ready) == 200
    desk.switch("NORMAL")

    assert (claim(ready), claim(claimed)) == (409, 409)
    assert desk.call("bot", "POST", f"/decisions/{claimed.id}/report", {"result": "applied"}).status_code == 200


def test_a_forgotten_proposal_that_is_sent_again_needs_a_person_until_the_restore_is_reviewed(desk, shop):
    desk.earn()
    sure = {"self_confidence": 0.9, "what_would_make_me_wrong": "Nothing."}
    with forgotten(desk):
        order, first = desk.tag(**sure)
    resume(desk)

    assert (first.state, desk.tag(order=order, **sure)[1].state) == ("verified", "awaiting_human")
    with pytest.raises(NotAllowed):
        review(desk, "lead")
    review(desk)
    assert (desk.tag(**sure)[1].state, len(shop.effects(order))) == ("verified", 1)


def test_a_standing_authorization_is_unsigned_and_counts_as_spent_for_one_period(desk, shop):
    desk.grant("order.refund", count=2)
    desk.token("bot")
    with forgotten(desk):
        assert [desk.refund()[1].state for _ in range(2)] == ["verified"] * 2
    resume(desk)
    review(desk)

    desk.apply()  # an unchanged file signs nothing
    [grant] = authorizing.overview(desk.tenant, timezone.now())
    assert grant.status == "unsigned"
    authorizing.sign(desk.person("owner"), grant.standing.id, grant.digest)
    assert "past its cap" in " ".join(desk.refund()[1].reasons)
    desk.skip(days=1)
    assert desk.refund()[1].state == "verified"


def test_nothing_more_is_done_on_an_old_authority(desk, shop):
    """No undo, reversal, sequel, retry of a copy or correction."""
    desk.add_replies()
    then = [{"action": "order.tag", "params": '{"order_id": params.order_id, "tag": "paid"}'}]
    desk.apply(actions={"order.announce": ANNOUNCE})
    desk.change_action("order.refund", then=then)
    done = desk.answer(desk.tag()[1])
    members = [shop.add_order(replies=[]) for _ in range(2)]
    shop.fail_next(members[1], Fault.REFUSE)
    group = desk.propose("order.announce", {"to": members, "text": "Hello"})
    (spoiled, tag), (refunded, refund) = desk.tag(Fault.SIDE_EFFECT), desk.refund()
    desk.respond(group, "approve")
    one_turn(one_turn(one_turn(one_turn())))
    for decision in (tag, refund):
        desk.respond(decision, "approve")
    for write in one_turn(one_turn()):
        write.run()
    known = Decision.objects.count()

    with forgotten(desk):
        pass
    resume(desk)

    assert desk.respond(fresh(done), "undo").status_code == 409
    assert (fresh(tag).state, fresh(refund).state) == ("repair_escalated", "verified")
    assert (Decision.objects.count(), len(shop.requests(spoiled)), len(shop.requests(refunded))) == (known, 1, 1)
    assert "order.tag followed it" in item(refund).summary
    assert all(len(shop.effects(each)) <= 1 for each in members)


def test_queued_messages_are_dropped_but_webhooks_keep_their_ids_and_everyone_is_signed_out(desk):
    browser, now = desk.browser("lead"), timezone.now()
    for medium in ("sms", "webhook"):
        Delivery.objects.create(tenant=desk.tenant, medium=medium, created_at=now, due_at=now)

    with forgotten(desk):
        pass

    assert dict(Delivery.objects.values_list("medium", "state")) == {"sms": "dropped", "webhook": "queued"}
    assert browser.get("/inbox").status_code == 302


def test_the_fork_is_on_the_chain_and_is_excused_only_when_the_auditor_says_so(desk, settings, tmp_path, capsys):
    settings.SAYSO_CHECKPOINT_FOLDER = str(tmp_path)

    def checkpoint():
        desk.answer(desk.tag()[1])
        head = sign_checkpoint(desk.tenant.id, now=timezone.now())
        upkeep.run()
        return head

    def verify(*options):
        arguments = [str(tmp_path / "export"), "--checkpoint", str(tmp_path / "acme"), *options]
        return command.main(arguments, settings.SAYSO_SIGNING_KEY), "".join(capsys.readouterr())

    shared = checkpoint()
    with forgotten(desk):
        checkpoint()
        lost = checkpoint()
    resume(desk)
    checkpoint()
    call_command("export", "acme", tmp_path / "export")

    receipt = Receipt.objects.get(kind="restore")
    assert (receipt.seq, receipt.body["lost_head"]) == (shared.seq + 1, {"seq": lost.seq, "hash": lost.hash})
    assert desk.browser("auditor").get(f"/audit/receipts/{receipt.id}").status_code == 200
    status, said = verify()
    assert (status, "history was lost" in said) == (1, True)
    status, said = verify("--accept-restores")
    assert (status, "that was lost: 2." in said) == (0, True)
