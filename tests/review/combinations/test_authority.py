"""No way round a limit, a conflict or a separation: by a stand-in, an adjudicator or an edit."""

from datetime import timedelta

from django.utils import timezone

from decisions import absence, access
from tests.review.combinations.conftest import OFFER, TEXT, look
from tests.support.desk import fresh
from tests.support.tenant_file import params


def go_away(desk, who, stand_in):
    absence.go_away(desk.person(who), desk.person(stand_in), timezone.now(), timezone.now() + timedelta(days=2))


def test_an_adjudicators_revoked_approval_does_not_let_the_disputed_refund_out(desk):
    order, decision = desk.refund(action="order.refund_held")
    desk.answer(decision)
    assert desk.answer(decision, "reject", "colleague").state == "on_hold"
    assert desk.answer(decision, who="owner").state == "holding"

    desk.answer(decision, "revoke", "owner")
    look(desk, decision)
    desk.wait(hours=2)

    assert desk.shop.effects(order) == []


def test_the_word_voucher_does_not_take_a_refund_away_from_its_gates_limit(desk, credit):
    desk.change_gate(limits={"leads": 5_000})
    schema = params(order_id=TEXT, cents={"type": "integer"}, note=TEXT)
    desk.change_action("order.refund", params=schema, message={"text": "note"})
    plain, worded = desk.shop.add_order(total=90_000), desk.shop.add_order(total=90_000)
    for order, note in ((plain, "Sorry."), (worded, "Sorry that your voucher did not work.")):
        desk.respond(desk.propose("order.refund", {"order_id": order, "cents": 90_000, "note": note}), "approve")
    desk.work()

    assert desk.shop.effects(plain) == []
    assert desk.shop.effects(worded) == []


def test_an_adjudicator_keeps_their_groups_limit(desk):
    desk.change_gate(limits={"leads": 5_000, "finance": 100_000}, adjudicator=desk.email("colleague"))
    order, decision = desk.refund(action="order.refund_held", cents=90_000)
    desk.answer(decision, who="accountant")
    desk.answer(decision, "reject")
    desk.shop.orders[order]["refunded"] = 1
    decision = look(desk, decision)
    assert not decision.responses.filter(kind="approve", voided_at=None).exists()

    desk.respond(decision, "approve", "colleague")
    desk.wait(hours=2)

    assert desk.shop.effects(order) == []


def test_a_stand_in_cannot_reject_what_is_about_the_absent_person(desk):
    desk.change_action("order.refund", subject='"lead@acme.test"')
    go_away(desk, "lead", "accountant")
    _, decision = desk.refund()

    assert desk.respond(decision, "reject").status_code == 403
    assert desk.respond(decision, "reject", "accountant").status_code in (403, 404)


def test_standing_in_does_not_show_someone_an_owners_decision_about_themselves(desk):
    desk.change_gate("private", kind="G1")
    desk.change_action("order.refund", gate="private", subject='"lead@acme.test"')
    _, decision = desk.refund()
    assert access.find(desk.person("lead"), decision.id) is None

    go_away(desk, "owner", "lead")

    assert desk.call("lead", "GET", f"/decisions/{decision.id}").status_code == 404


def test_an_owner_and_their_stand_in_who_reviews_anyway_make_a_quorum_in_either_order(desk):
    desk.apply(tenant={"money_ref": 10_000})
    go_away(desk, "owner", "lead")
    first, second = desk.refund(cents=50_000)[1], desk.refund(cents=50_000)[1]
    assert first.needs_owner

    assert [desk.respond(first, "approve", who).status_code for who in ("owner", "lead")] == [200, 200]
    assert [desk.respond(second, "approve", who).status_code for who in ("lead", "owner")] == [200, 200]


def test_nobody_ends_what_is_about_them_by_taking_over_its_case(desk):
    desk.change_action("order.refund", subject='"lead@acme.test"')
    _, about_lead = desk.refund(case="c")
    _, other = desk.tag(case="c")

    desk.answer(other, "take_over")
    assert fresh(about_lead).state == "awaiting_human"

    assert look(desk, about_lead, "colleague").state == "awaiting_human"


def test_the_backup_who_edits_can_approve_the_edit(desk):
    desk.change_gate(backup="finance")
    order, decision = desk.refund()
    desk.wait(hours=4, seconds=1)

    edited = desk.answer(fresh(decision), "edit", "accountant", params={"order_id": order, "cents": 1}).superseded_by

    assert desk.respond(edited, "approve", "accountant").status_code == 200


def test_a_redraft_keeps_its_editors_for_separation(desk, credit):
    desk.change_gate("messages", separation=True)
    order, issued = desk.refund(action="order.credit")
    _, reply = desk.reply(OFFER, order, after=[str(issued.id)])
    own_words = {"order_id": order, "text": f"We guarantee it for life. {OFFER}"}
    edited = desk.answer(reply, "edit", params=own_words).superseded_by
    assert desk.respond(edited, "approve").status_code == 403

    desk.answer(issued, "reject")

    assert desk.respond(fresh(edited).superseded_by, "approve").status_code == 403
