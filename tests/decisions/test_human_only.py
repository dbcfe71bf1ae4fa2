import pytest
from django.utils import timezone

from decisions import asking
from decisions.refusals import Refusal
from receipts.reading import opened
from tests.support.desk import fresh
from tests.support.tenant_file import REFUND


@pytest.fixture(autouse=True)
def pay_is_for_people(desk):
    desk.apply(
        actions={"order.raise_pay": REFUND | {"title": "Discuss a raise", "subject": f'"{desk.email("employee")}"'}},
        rules=[{"id": "pay", "actions": ["order.raise_pay"], "class": "HUMAN_ONLY", "reason": "Pay is personal."}],
    )


def ask(desk, who="employee"):
    asking.ask(desk.person(who), "order.raise_pay", "I would like to discuss a raise.", timezone.now())
    return desk.call("bot", "GET", "/requests").json()["requests"][-1]["requested_by_human"]


def prepare(desk, request):
    return desk.refund(action="order.raise_pay", requested_by_human=request)


def test_ec_pipe_009_an_employees_request_goes_to_their_manager_and_nothing_is_ever_sent(desk):
    order, packet = prepare(desk, ask(desk))
    item = packet.escalations.get()
    assert (packet.state, item.level, item.addressee) == ("packet_prepared", "E2", desk.email("lead"))
    assert desk.respond(packet, "record", "colleague", reason="No.").status_code == 404
    assert [desk.respond(packet, kind).status_code for kind in ("approve", "now", "record")] == [409, 409, 400]

    decided = desk.answer(packet, "record", reason="Agreed 4%, entered in payroll.")

    assert (decided.state, desk.shop.requests(order), desk.call("bot", "GET", "/requests").json()) == (
        "human_decided",
        [],
        {"requests": []},
    )
    assert opened(decided.receipt)["human"]["responses"][0]["details"]["reason"] == "Agreed 4%, entered in payroll."
    assert packet.escalations.get().settled_at


def test_a_manager_with_no_role_can_still_record_what_was_brought_to_them(desk):
    desk.change_person("lead", roles=[])

    assert desk.answer(prepare(desk, ask(desk))[1], "record", reason="Not this year.").state == "human_decided"


def test_someone_who_may_decide_gets_their_own_packet(desk):
    assert prepare(desk, ask(desk, "colleague"))[1].assignee == desk.email("colleague")


def test_a_request_counts_once_for_its_own_person_and_for_a_week(desk):
    request = ask(desk)
    assert prepare(desk, request | {"person_id": desk.email("owner")})[1].state == "anomaly"
    assert [prepare(desk, request)[1].state for _ in range(2)] == ["packet_prepared", "anomaly"]

    old = ask(desk)
    desk.skip(days=7)

    assert prepare(desk, old)[1].state == "anomaly"


def test_a_request_in_another_tenant_or_on_another_matter_counts_for_nothing(desk, other_desk):
    rule = {"id": "all", "actions": ["order.*"], "class": "HUMAN_ONLY", "reason": "By hand."}
    desk.apply(rules=[rule])
    other_desk.apply(actions={"order.raise_pay": REFUND}, rules=[rule])
    request = ask(desk)

    assert (desk.refund(requested_by_human=request)[1].state, prepare(other_desk, request)[1].state) == ("anomaly",) * 2


def test_an_anomaly_goes_to_the_security_contact(desk):
    desk.apply(tenant={"security_contact": desk.email("accountant")})

    _, decision = desk.refund(action="order.raise_pay")

    assert decision.escalations.get().addressee == desk.email("accountant")
    assert desk.call("accountant", "GET", f"/decisions/{decision.id}").status_code == 200


def test_only_a_reserved_matter_can_be_asked_about(desk):
    with pytest.raises(Refusal):
        asking.ask(desk.person("employee"), "order.refund", "Pay me.", timezone.now())


def test_a_packet_is_delivered_in_practice_mode_and_marked(desk):
    desk.switch("SHADOW")
    _, packet = prepare(desk, ask(desk))

    desk.call("lead", "GET", f"/decisions/{packet.id}")
    desk.work()

    assert (fresh(packet).state, fresh(packet).route["shadow"]) == ("packet_prepared", True)


def test_the_gates_reviewers_never_see_it_even_while_its_facts_cannot_be_read(desk):
    desk.shop.unreadable.add(order := desk.shop.add_order())

    _, packet = desk.refund(order=order, action="order.raise_pay", requested_by_human=ask(desk))

    assert (packet.state, desk.call("colleague", "GET", f"/decisions/{packet.id}").status_code) == ("deferred", 404)


def test_a_request_gets_its_packet_even_if_the_rules_condition_does_not_hold(desk):
    desk.file["rules"][-1]["when"] = "amount > 1000000"
    desk.grant("order.refund")

    order, packet = prepare(desk, ask(desk))

    assert (packet.state, packet.assignee, packet.gate) == ("packet_prepared", desk.email("lead"), "")
    assert (desk.call("bot", "GET", "/requests").json(), desk.shop.requests(order)) == ({"requests": []}, [])
    assert desk.refund(action="order.raise_pay")[1].state == "awaiting_human"
