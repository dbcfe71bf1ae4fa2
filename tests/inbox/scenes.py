"""A decision in each state, reached through the real engine. Each scene takes a desk and returns the decision."""

from decisions import access, settling
from decisions.settling import Resolution
from tests.support.desk import fresh
from tests.support.provider import Fault

SAID = {
    "intent": "Refund the lamp that arrived cracked.",
    "case": "ticket-7731",
    "rationale": "The customer reported the damage two days after delivery, well inside the 30-day policy.",
    "what_would_make_me_wrong": "The damage happened after delivery.",
    "evidence": ["The lamp arrived cracked along the base. I would like my money back for it, please."],
    "alternatives": [{"action": "Send a replacement", "why_not": "Out of stock until March."}, "Offer store credit"],
}


def refund(desk, *faults, cents=8_400, **fields):
    order = desk.shop.add_order(total=max(12_900, cents), customer="Maya Okafor", items=["Arc lamp", "Bulb"])
    return desk.refund(*faults, order=order, cents=cents, **SAID | fields)[1]


def tag(desk, *faults, **fields):
    return desk.tag(*faults, intent="Mark the order as late, so that support follows up.", **fields)[1]


def order_of(desk, decision):
    return desk.shop.orders[decision.params["order_id"]]


def script(desk):
    return desk.propose("script.run", {"name": f"reindex-{desk.shop.add_order()}"}, intent="Rebuild the search index.")


def claimed(desk):
    decision = desk.answer(script(desk))
    desk.call("bot", "POST", f"/decisions/{decision.id}/claim", {})
    return fresh(decision)


def reported(desk, result="applied"):
    decision = claimed(desk)
    desk.call("bot", "POST", f"/decisions/{decision.id}/report", {"result": result})
    return fresh(decision)


def deferred(desk):
    order = desk.shop.add_order()
    desk.shop.unreadable.add(order)
    return desk.refund(order=order)[1]


def on_hold(desk):
    decision = desk.answer(refund(desk, cents=161_000))
    return desk.answer(decision, "reject", "colleague", reason="The courier has already paid this claim.")


def waited(desk, decision, **duration):
    desk.wait(steps=4, **duration)
    return fresh(decision)


def reconciling(desk):
    return desk.answer(refund(desk, Fault.LOSE_REQUEST, action="order.refund_keyless"))


def failed_safe(desk):
    return waited(desk, reconciling(desk), minutes=2)


def human_decided(desk):
    owner, decision = desk.person("owner"), failed_safe(desk)
    item = access.escalations(owner).get(decision=decision)
    return settling.settle(owner, item, Resolution.HAPPENED, "It is in the shop’s ledger.")


def compensating(desk):
    decision = tag(desk, Fault.SIDE_EFFECT, Fault.THROTTLE)
    return desk.answer(decision)


def acknowledged(desk):
    desk.apply(actions={"order.notify": desk.file["actions"]["order.untag"] | {"title": "Notify the warehouse"}})
    desk.change_action("order.notify", expect=[], may_change=None, compensator="irreversible", reversibility=1.0)
    return desk.answer(desk.propose("order.notify", {"order_id": desk.shop.add_order(), "tag": "fragile"}))


def anomaly(desk):
    rule = {"id": "by-hand", "actions": ["order.untag"], "when": 'params.tag == "fraud"', "class": "HUMAN_ONLY"}
    desk.apply(rules=[rule | {"reason": "Only a person clears a fraud flag."}])
    return desk.propose("order.untag", {"order_id": desk.shop.add_order(tags=["fraud"]), "tag": "fraud"})


def withdrawn(desk):
    decision = refund(desk)
    order_of(desk, decision)["status"] = "returned"
    return desk.answer(decision)


def superseded(desk):
    decision = refund(desk)
    return desk.answer(decision, "edit", params=decision.params | {"cents": 4_200})


def changed(desk):
    """Back at its gate, because a fact moved after it was approved."""
    decision = refund(desk)
    order_of(desk, decision)["refunded"] = 1_500
    return desk.answer(decision)


SCENES = {
    "expired": lambda desk: waited(desk, refund(desk), hours=5),
    "failed_safe": failed_safe,
    "human_decided": human_decided,
    "repair_escalated": lambda desk: desk.answer(refund(desk, Fault.SIDE_EFFECT, cents=23_950)),
    "verified": lambda desk: desk.answer(refund(desk), reason="Photo matches the order."),
    "reported": reported,
    "acknowledged": acknowledged,
    "failed": lambda desk: desk.answer(refund(desk, Fault.REFUSE, cents=1_999)),
    "compensated": lambda desk: desk.answer(tag(desk, Fault.SIDE_EFFECT)),
    "denied": lambda desk: refund(desk, cents=2_500_000),
    "anomaly": anomaly,
    "withdrawn": withdrawn,
    "rejected": lambda desk: desk.answer(refund(desk, cents=5_500), "reject", reason="Already replaced last week."),
    "superseded": superseded,
    "awaiting_human": refund,
    "on_hold": on_hold,
    "holding": lambda desk: desk.answer(refund(desk, action="order.refund_held", cents=3_200)),
    "ready": lambda desk: desk.answer(script(desk)),
    "executing": claimed,
    "deferred": deferred,
    "verifying": lambda desk: desk.answer(refund(desk, Fault.ACCEPT_LATER)),
    "reconciling": reconciling,
    "compensating": compensating,
    "outcome_unknown": lambda desk: reported(desk, "unknown"),
    "proposed": lambda desk: desk.submit("order.refund", {"order_id": desk.shop.add_order(), "cents": 700}),
}
