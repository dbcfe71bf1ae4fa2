import re
from pathlib import Path

from connectors.fakes.wire import Reply
from connectors.model.fake import Turn
from decisions.runs import replaying
from policy import yaml_text
from receipts.reading import opened
from tests.decisions.test_reads import LOOK
from tests.support.runs import proposed_by, run_now
from tests.thinking.test_thinking import spent

DOCS = (Path(__file__).parents[2] / "docs/models.md").read_text()


def test_the_documented_agent_waits_out_an_outage_proposes_and_replays(desk, model):
    documented = yaml_text.loads(re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1])
    desk.apply(**documented | {"connections": {"brain": model.entry}, "actions": {"order.look": LOOK}})
    order = desk.shop.add_order(note="It came late.")
    tag = {"action": "order.tag", "params": {"order_id": order, "tag": "late"}, "intent": "Mark it."}
    refund = tag | {"action": "order.refund", "params": {"order_id": order, "cents": 100}}
    model.fail_next(Reply(503))
    model.will_say(
        Turn(calls=[("order_look_1", {"order_id": order})]), {"proposals": [tag, refund, tag | {"params": {}}]}
    )

    run = run_now(desk, "triage", f"Was {order} late?")
    assert (run.deferred, run.thought, spent(desk)) == (True, None, 0)
    assert "Failing" in desk.browser("owner").get("/status").text

    desk.wait(seconds=31)
    tagging, *others = proposed_by(run)
    assert [each.state for each in others] == ["denied", "denied"]
    assert desk.answer(tagging).state == "verified"
    assert (len(desk.shop.effects(order)), spent(desk)) == (1, 8)

    idle = run_now(desk, "triage", "Anything else?")
    assert (idle.state, opened(idle.receipt)["model"]["cost"], spent(desk)) == ("no_action", 4, 12)

    model.stop()
    run.refresh_from_db()
    assert (run.closed_at is not None, replaying.differences(run)) == (True, [])


def test_a_run_stops_paying_for_a_model_that_never_gets_to_an_answer(desk, model):
    documented = yaml_text.loads(re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1])
    desk.apply(connections={"brain": model.entry}, actions={"order.look": LOOK}, agents=documented["agents"])
    model.will_say(*[Turn(calls=[("order_look_1", {"order_id": "order-1"})])] * 10)
    desk.shop.fake.is_down = True

    run = run_now(desk, "triage", "Was order-1 late?")
    desk.wait(hours=4, steps=6)

    run.refresh_from_db()
    assert (len(model.calls), run.state) == (5, "failed")
