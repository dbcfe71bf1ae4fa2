"""A tenant as a state machine. The rules are what agents, people, the provider and time can do to it."""

import json
import sys
from contextlib import ExitStack, suppress
from hashlib import sha256

import rfc8785
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from decisions import cases, faults, replay, settling
from decisions.engine import Engine
from decisions.models import Decision, Escalation, Precheck
from decisions.refusals import Refusal
from decisions.states import CLOSED, SUCCEEDED
from receipts.models import Receipt
from tests.machine.witness import QUORUM_LIMIT, STANDING_A_DAY, STANDING_UP_TO, Proposal, Sending, Witness
from tests.support.desk import INLINE, SURE, Desk
from tests.support.provider import Fault, Provider
from tests.support.tenant_file import REFUND

CLASSES = ["", "AUTONOMOUS", "PROPOSE_CONFIRM", "HUMAN_ONLY", "DENY"]
NOTHING_HAPPENED = {*CLOSED} - {*SUCCEEDED, "compensated", "repair_escalated", "human_decided"}
LATE = (Fault.LAND_LATE, Fault.ACCEPT_LATER)
_KEY_IN_THE_PATH = {
    "connection": "keyless",
    "write": REFUND["write"] | {"path": REFUND["write"]["path"] + "?key={key}"},
}
MORE_ACTIONS = {
    "order.refund_keyless": REFUND | _KEY_IN_THE_PATH,
    "order.refund_looked_up": REFUND | _KEY_IN_THE_PATH | {"lookup": {"path": "/effects/{key}", "settles": "PT1M"}},
}


def one_of(*choices):
    return st.sampled_from(choices)


ACTIONS = one_of("order.refund", *MORE_ACTIONS, "order.refund_held", "order.tag", "order.untag", "script.run")
SIZES = one_of(10, 5_000, 5_000, QUORUM_LIMIT)
PEOPLE = one_of("lead", "owner", "colleague", "lead", "accountant")
PICKS = one_of(*range(6))
ORDERS = one_of(0, 1, 2)
FAULTS = st.lists(one_of(*(fault for fault in Fault if fault is not Fault.HANG)), max_size=2)
APPROVERS = one_of(["lead"], ["lead", "owner"], [])
BACKLOG = st.tuples(ACTIONS, ORDERS, SIZES, FAULTS, APPROVERS)
RULES = one_of(
    {}, *({"class": name} for name in CLASSES[1:]), {"class": "AUTONOMOUS"}, {"quorum": 2}, {"window": "PT5M"}
)
SECONDS = one_of(2, 15, 45, 100, 700, 4_000, 15_000, 90_000)
# What becomes of the worker that wakes after a step.
WORKERS = one_of(
    *["works"] * 8,
    *["is away"] * 3,
    *(f"dies at {point}" for point in ("pick.locked", "claim.checked", "batch.flushed", "record.sealing")),
    *(f"{mishap} at {point}" for mishap in ("dies", "stalls") for point in ("send.before", "send.after")),
)


class Died(BaseException):
    """No handler in the worker sees it, as none would see a kill."""


class Tenant(RuleBasedStateMachine):
    def __init__(self, clock):
        super().__init__()
        self._undo = ExitStack()
        self._undo.enter_context(transaction.atomic())
        self._undo.callback(transaction.set_rollback, True)
        self.shop = Provider()
        self._undo.callback(self.shop.close)
        self.desk, self.witness = Desk("acme", self.shop, clock), Witness(self.shop)
        self.desk.apply(actions=MORE_ACTIONS)
        self.desk.engine._pool = INLINE  # so that a mishap can run another worker inside this test's transaction
        self.orders = [self.shop.add_order(total=9_000_000) for _ in range(3)]
        # A `settles` is the admin's word that nothing lands later, so this one's writes never do.
        self.prompt_order = self.shop.add_order(total=9_000_000)
        self.decisions, self.classes, self.chain, self.replayed = {}, {}, ["0" * 64], set()
        self.sealed, self.settled = {}, set()

    @initialize(trusted=st.booleans(), standing=st.booleans(), backlog=st.lists(BACKLOG, min_size=3, max_size=3))
    def start(self, trusted, standing, backlog):
        if trusted:  # past the first of its kind
            for place in range(3):
                self.propose("order.tag", place, 10, [], ["lead"], "works", tag="first")
            self.change_the_rule({"class": "AUTONOMOUS"}, "*", "works")
        if standing:
            self.grant_or_revoke("works")
        for *proposal, approvers in backlog:
            self.propose(*proposal, approvers, "is away")

    @rule(
        action=ACTIONS,
        order=ORDERS,
        size=SIZES,
        spoilers=FAULTS,
        approvers=APPROVERS,
        worker=WORKERS,
    )
    def propose(self, action, order, size, spoilers, approvers, worker, tag=None):
        order = self.prompt_order if action == "order.refund_looked_up" else self.orders[order]
        self.shop.fail_next(order, *(each for each in spoilers if order != self.prompt_order or each not in LATE))
        own = {"cents": size + len(self.decisions)} if "refund" in action else {"tag": tag or f"size-{size}"}
        params = {"name": order} if action == "script.run" else {"order_id": order, **own}
        decision = self.desk.submit(action, params, case=order, **SURE)
        self.witness.proposals.setdefault(str(decision.id), Proposal(action, params))
        if approvers:
            self.work("works")
        for who in approvers:
            self.answer(self.decisions[str(decision.id)], "approve", who)
        self.work(worker)

    @rule(pick=PICKS, worker=WORKERS)
    def propose_again(self, pick, worker):
        if earlier := self.pick(pick, lambda each: not each.parent_id):
            decision = self.desk.submit(earlier.action, earlier.params, case="again", **SURE)
            self.witness.proposals.setdefault(str(decision.id), Proposal(earlier.action, earlier.params))
        self.work(worker)

    @rule(pick=PICKS, who=PEOPLE, worker=WORKERS)
    def approve(self, pick, who, worker):
        self.answer(self.pick(pick, lambda each: each.state in ("awaiting_human", "on_hold")), "approve", who)
        self.work(worker)

    @rule(
        pick=PICKS,
        kind=one_of("reject", "revoke", "undo", "now", "defer", "request_evidence", "take_over", "stop"),
        who=PEOPLE,
        worker=WORKERS,
    )
    def respond(self, pick, kind, who, worker):
        self.answer(self.pick(pick, lambda each: not each.closed or each.undo_until), kind, who)
        self.work(worker)

    @rule(pick=PICKS, size=SIZES, who=PEOPLE, worker=WORKERS)
    def edit(self, pick, size, who, worker):
        if decision := self.pick(pick, lambda each: not each.closed and "order_id" in each.params):
            change = {"cents": size + 500} if "cents" in decision.params else {"tag": f"edited-{size}"}
            params = decision.params | change
            if edited := self.answer(decision, "edit", who, params=params):
                self.witness.proposals[edited["superseded_by"]] = Proposal(decision.action, params, was_edited=True)
        self.work(worker)

    @rule(pick=PICKS, result=one_of("applied", "not_applied", "unknown", None), worker=WORKERS)
    def use_a_tool(self, pick, result, worker):
        """The agent's claim is its write."""
        if decision := self.pick(pick, lambda each: each.action == "script.run" and not each.closed):
            key, claim = str(decision.id), self.desk.call("bot", "POST", f"/decisions/{decision.id}/claim")
            assert claim.status_code in (200, 409)
            if claim.status_code == 200:
                assert key not in self.witness.sent, "at most once: a tool was granted twice"
                self.witness.unjudged.append(Sending(key, claim.json()["params"], timezone.now()))
            if result:
                assert self.desk.call("bot", "POST", f"/decisions/{key}/report", {"result": result}).status_code < 500
        self.work(worker)

    @rule(terms=RULES, actions=one_of("*", "order.refund*", "order.*tag"), worker=WORKERS)
    def change_the_rule(self, terms, actions, worker):
        self.witness.rule = terms and {"id": "rule", "actions": [actions], "reason": "For now.", **terms}
        self.desk.file["rules"] = [self.witness.rule] if terms else []
        self.desk.apply()
        self.work(worker)

    @rule(worker=WORKERS)
    def grant_or_revoke(self, worker):
        self.witness.has_standing = not self.witness.has_standing
        if self.witness.has_standing:
            self.witness.under_standing.clear()
            terms = {"id": f"grant-{len(self.chain)}", "when": f"amount <= {STANDING_UP_TO}", "count": STANDING_A_DAY}
            self.desk.grant("order.refund*", **terms)
        else:
            self.desk.file["standing"] = []
            self.desk.apply()
        self.work(worker)

    @rule(worker=WORKERS)
    def give_or_take_a_role(self, worker):
        self.witness.reviewers ^= {"lead"}
        self.desk.change_person("lead", roles=["reviewer"] * ("lead" in self.witness.reviewers))
        self.work(worker)

    @rule(level=one_of("NORMAL", "HALT", "NORMAL", "SHADOW", "NORMAL", "CONFIRM_ALL"), worker=WORKERS)
    def switch(self, level, worker):
        assert self.desk.switch(level).status_code == 200
        self.witness.level = level
        self.work(worker)

    @rule(order=ORDERS, change=one_of("recovers", "refund", "status", "note"), worker=WORKERS)
    def change_the_world(self, order, change, worker):
        record = self.shop.orders[self.orders[order]]
        match change:
            case "refund":
                record["refunded"] += 1
            case "status":
                record["status"] = "cancelled" if record["status"] == "delivered" else "delivered"
            case "note":
                record["note"] += "Unrelated."
            case "recovers":
                self.shop.unreadable.clear()
                self.shop.release()
        self.work(worker)

    @rule(seconds=SECONDS, steps=one_of(1, 2, 3), worker=WORKERS)
    def pass_time(self, seconds, steps, worker):
        for _ in range(steps):
            self.desk.skip(seconds=seconds)
            self.work(worker)

    @rule(pick=PICKS, choice=PICKS, worker=WORKERS)
    def attend(self, pick, choice, worker):
        owner = self.desk.person("owner")
        for takeover in cases.taken_over(owner):
            cases.hand_back(owner, takeover.decision_id)
        if items := list(Escalation.objects.filter(settled_at=None, kind__in=settling.CHOICES).order_by("opened_at")):
            item = items[pick % len(items)]
            with suppress(Refusal):
                choices = settling.CHOICES[item.kind]
                settling.settle(owner, item, choices[choice % len(choices)], "Looked into.")
                self.settled.add(str(item.decision_id))
        self.work(worker)

    def pick(self, place, is_wanted):
        newest_first = [each for each in reversed(self.decisions.values()) if is_wanted(each)]
        return newest_first[place % len(newest_first)] if newest_first else None

    def answer(self, decision, kind, who, **fields):
        """The decision as the API returned it, if the answer was taken."""
        if decision is None:
            return None
        reply = self.desk.respond(decision, kind, who, reason="Because.", **fields)
        assert reply.status_code < 500
        if reply.status_code != 200:
            return None
        approvals = self.witness.proposals[str(decision.id)].approvals
        if kind == "approve":
            shown = decision.precheck.result["basis"]["depends_on"]
            approvals[who] = (timezone.now(), {path.rpartition(".")[2]: value for path, value in shown.items()})
        elif kind in ("reject", "revoke"):
            approvals.pop(who, None)
        return reply.json()

    def work(self, worker):
        mishap, _, point = worker.partition(" at ")
        once = iter([mishap])

        def befall():
            match next(once, None):
                case "dies":
                    raise Died
                case "stalls":  # past its lease
                    self.desk.skip(seconds=40)
                    self.another_worker().wake()

        if point:
            try:
                with faults.armed(point, befall):
                    self.desk.work()
            except Died:
                self.desk.engine = self.another_worker()
        elif worker == "works":
            self.desk.work()
        self.look()

    def another_worker(self):
        engine = Engine()
        engine._pool = INLINE
        return engine

    def look(self):
        self.decisions = {str(each.id): each for each in Decision.objects.select_related("precheck").order_by("id")}
        for key, decision in self.decisions.items():
            if decision.parent_id and key not in self.witness.proposals:
                undone = self.witness.proposals[parent := str(decision.parent_id)]
                opposite = "order.untag" if undone.action == "order.tag" else "order.tag"
                self.witness.proposals[key] = Proposal(opposite, undone.params, reverses=parent)
        self.witness.judge()

    @invariant()
    def holds(self):
        for key, decision in self.decisions.items():
            self._check_effects(key, decision)
            rank = CLASSES.index(decision.policy_class)
            assert rank >= self.classes.get(key, 0), "I3: a class fell"
            self.classes[key] = rank
        self._check_receipts()
        self._check_replay()

    def _check_effects(self, key, decision):
        effects, params = self.witness.effects(key), decision.params
        assert len(effects) <= 1, "at most once: one decision had two effects"
        if decision.state in NOTHING_HAPPENED and key not in self.settled:
            assert not effects, f"I5: it had an effect, and closed as {decision.state}"
        if decision.state == "verified" and key not in self.sealed:
            order, made = self.shop.orders[params["order_id"]], self.shop.effects(params["order_id"])
            is_so = "tag" in params and (params["tag"] in order["tags"]) == (decision.action == "order.tag")
            assert is_so or any(write.body == params for write in made), "I5: it is verified, and did not happen"

    def _check_receipts(self):
        known = len(self.chain) - 1
        receipts = Receipt.objects.order_by("seq")
        assert list(receipts.values_list("hash", flat=True)[:known]) == self.chain[1:], "I6: history changed"
        for receipt in receipts[known:]:
            body = json.loads(receipt.text)["body"]
            hashed = rfc8785.dumps({"seq": len(self.chain), "prev_hash": self.chain[-1], "body": body})
            assert sha256(hashed).hexdigest() == receipt.hash, "I6: the chain is broken"
            self.chain.append(receipt.hash)
            if body["kind"] == "decision":
                assert body["decision_id"] not in self.sealed, "I6: a decision has two receipts"
                self.sealed[body["decision_id"]] = body["state"]
        closed = {key: each.state for key, each in self.decisions.items() if each.closed}
        assert closed == self.sealed, "I6: the closed decisions are not those on the chain"

    def _check_replay(self):
        calls = len(self.shop.fake.calls)
        for row, changes in replay.recompute(self.desk.tenant, Precheck.objects.exclude(id__in=self.replayed)):
            assert not changes, f"I7: a pre-check replays to another answer: {changes}"
            self.replayed.add(row.id)
        assert len(self.shop.fake.calls) == calls, "I7: a replay called the provider"

    def come_to_rest(self):
        """Left alone, everything closes or waits for a person on /attention."""
        self.switch("NORMAL", "works")
        self.change_the_world(0, "recovers", "works")
        for _ in range(40):
            if not (due := [each.next_action_at for each in self.decisions.values() if each.next_action_at]):
                break
            self.pass_time(max((max(due) - timezone.now()).total_seconds(), 0) + 20_000, 1, "works")
        self.holds()
        on_attention = Escalation.objects.filter(settled_at=None, decision__state="failed_safe").values("decision")
        stuck = Decision.objects.filter(closed_at=None).exclude(id__in=on_attention)
        assert not list(stuck.values_list("action", "state", "reasons")), "a decision was forgotten"
        connection.check_constraints()

    def teardown(self):
        with self._undo:
            if not sys.exc_info()[0]:
                self.come_to_rest()
