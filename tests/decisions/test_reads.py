import pytest

from decisions.models import DataAccess, Decision
from receipts.reading import opened
from tests.support.tenant_file import params

LOOK = {
    "title": "Look an order up",
    "purpose": "Answer the customer's ticket",
    "connection": "shop",
    "gate": "desk",
    "params": params(order_id={"type": "string"}),
    "target": '"order:" + params.order_id',
    "reads": {"order": "/orders/{params.order_id}"},
}


@pytest.fixture
def read(desk):
    desk.apply(actions={"order.look": LOOK})
    order = desk.shop.add_order(note="A private note.")

    def read(who="bot", **fields):
        reply = desk.call(who, "POST", "/reads", {"action": "order.look", "params": {"order_id": order}} | fields)
        desk.work()
        return reply

    return read


def test_a_charter_read_is_answered_at_once_and_leaves_its_purpose_on_the_chain(desk, read):
    reply = read()

    assert (reply.status_code, reply.json()["records"]["order"]["note"]) == (200, "A private note.")
    access = DataAccess.objects.get()
    assert (access.purpose, opened(access.receipt)["kind"]) == (LOOK["purpose"], "data.access")
    assert not Decision.objects.exists()


@pytest.mark.parametrize("how", [{"who": "tagger"}, {"purpose": "Build a marketing list"}])
def test_any_other_read_waits_for_a_person(desk, read, how):
    reply, who = read(**how), how.get("who", "bot")
    decision = Decision.objects.get()
    collect = lambda: desk.call(who, "GET", f"/decisions/{decision.id}/records")  # noqa: E731
    assert (reply.status_code, decision.state, collect().status_code) == (202, "awaiting_human", 409)
    assert b"private" not in desk.call(who, "GET", f"/decisions/{decision.id}").content

    desk.answer(decision)

    assert collect().json()["records"]["order"]["note"] == "A private note."
    assert DataAccess.objects.get().purpose == how.get("purpose", LOOK["purpose"])


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ({"class": "AUTONOMOUS"}, 200),
        ({"class": "PROPOSE_CONFIRM"}, 202),
        ({"always_ask": True}, 202),
        ({"class": "DENY"}, 403),
        ({"class": "DENY", "when": "world.order.absent > 0"}, 403),
    ],
)
def test_rules_apply_to_reads(desk, read, rule, status):
    desk.apply(rules=[{"id": "reads", "actions": ["order.look"], "reason": "Privacy."} | rule])

    reply = read()

    assert (reply.status_code, b"private" in reply.content) == (status, status == 200)


def test_a_read_that_cannot_be_made_says_why(desk, read):
    assert read(params={"order_id": "none"}).status_code == 403
    assert read(action="order.refund", params={"order_id": "order-1", "cents": 1}).status_code == 400
    desk.shop.unreadable.add("order-1")
    assert read().status_code == 503
    desk.switch("HALT", agent="bot")
    assert (read().status_code, DataAccess.objects.count()) == (409, 0)


def test_a_writes_records_cannot_be_collected(desk):
    decision = desk.answer(desk.refund()[1])

    assert desk.call("bot", "GET", f"/decisions/{decision.id}/records").status_code == 409
