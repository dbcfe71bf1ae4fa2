import pytest

from connectors.fakes.wire import Reply
from connectors.records.models import RecordChange
from decisions import replay
from policy.mistakes import BadFile
from receipts.reading import opened
from tests.support.desk import fresh
from tests.support.tenant_file import REFUND, params

QUOTE = {"method": "POST", "path": "/quotes/{params.order_id}", "body": "params"}


def quotes(desk):
    return [call for call in desk.shop.fake.writes if call.path.startswith("/quotes/")]


def packet(desk, decision):
    return desk.browser("lead").get(f"/decisions/{decision.id}").text


def test_a_reviewer_sees_what_the_provider_would_do_and_the_real_write_still_goes_once(desk):
    desk.change_action("order.refund", dry_run=QUOTE, sensitive=["dry_run.fee"])
    order = desk.shop.add_order(total=9_000_000, note="<b>Ring</b> zoe@example.test")
    desk.shop.fake.fail_next(Reply(422, {"error": "The card has expired."}), on="/quotes/")
    _, decision = desk.refund(order=order, cents=77_700)
    refused = packet(desk, decision)
    desk.work()
    accepted = packet(desk, decision)

    assert "this was refused" in refused and "The card has expired." in refused
    assert "this was accepted" in accepted and "Fee" in accepted and ">777<" not in accepted
    assert "<b>Ring" not in accepted and "zoe@example" not in accepted
    assert (fresh(decision).digest, desk.shop.requests(order)) == (decision.digest, [])

    decision = desk.answer(decision)
    receipt = opened(decision.receipt)
    assert (decision.state, len(desk.shop.effects(order))) == ("verified", 1)
    assert str(decision.id) not in {call.headers["Idempotency-Key"] for call in quotes(desk)}
    assert [each["details"]["dry_run"]["result"] for each in receipt["prechecks"]] == [
        "refused",
        "accepted",
        "accepted",
    ]
    assert receipt["action"]["redactions"] == ["dry_run.fee"]
    assert not any(changes for _, changes in replay.recompute(desk.tenant, replay.prechecks_of(desk.tenant)))


def test_what_runs_alone_is_not_tried_first(desk):
    desk.change_action("order.refund", dry_run=QUOTE)
    desk.grant("order.refund", when="amount < 100")

    assert (desk.refund(cents=5)[1].state, quotes(desk)) == ("verified", [])

    desk.shop.fake.fail_next(Reply(503), on="/quotes/")
    packet(desk, decision := desk.refund(cents=500)[1])
    desk.work()
    assert "got no answer" in packet(desk, decision)
    assert desk.answer(decision).state == "verified"


@pytest.mark.parametrize("path", ["/orders/{params.order_id}/refunds?dry_run=true", '/orders/{"x"}/tag/'])
def test_a_flag_on_a_real_write_is_no_dry_run(desk, path):
    with pytest.raises(BadFile, match="path: it needs a path that no `write` has"):
        desk.change_action("order.refund", dry_run=QUOTE | {"path": path})


def test_the_built_in_records_try_a_write_and_keep_nothing(desk):
    write = {
        "method": "POST",
        "path": "/people/{params.email}/facts",
        "body": '{"text": "a", "source": "b", "by": "c"}',
    }
    noting = {name: REFUND[name] for name in ("title", "gate", "reversibility", "visibility", "compensator")}
    noting |= {"connection": "own", "params": params(email={"type": "string"}), "reads": {"model": "/model"}}
    desk.apply(connections={"own": {"kind": "records"}}, actions={"order.note": noting | {"write": write}})

    known, stranger = (desk.propose("order.note", {"email": desk.email(name)}) for name in ("employee", "nobody"))

    assert "this was accepted" in packet(desk, known)
    assert "this was refused" in packet(desk, stranger)
    assert not RecordChange.objects.exists()
    assert (desk.answer(known).state, RecordChange.objects.count()) == ("acknowledged", 1)
