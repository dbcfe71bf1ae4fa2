"""Judges what reaches the provider by what the people in a test did. It asks Sayso nothing about authority."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Any

from django.utils import timezone

from tests.support.provider import Write

QUORUM_LIMIT = 100_000
STANDING_UP_TO, STANDING_A_DAY = 1_000, 2
# The gate's expiry, from the end of a hold, and then the time to retry.
LONGEST_APPROVAL = timedelta(hours=4 + 1 + 2)
REVERSIBLE = ("order.tag", "order.untag")


@dataclass
class Proposal:
    action: str
    params: dict
    was_edited: bool = False
    reverses: str | None = None
    approvals: dict = field(default_factory=dict)  # by name: when, and the order as the packet showed it


@dataclass(frozen=True)
class Sending:
    key: str
    params: Any
    at: datetime
    order: dict | None = None  # as it stood


class Witness:
    def __init__(self, shop):
        self.proposals, self.rule, self.level = {}, {}, "NORMAL"
        self.reviewers, self.has_standing = {"lead", "colleague", "owner"}, False
        self.unjudged, self.sent = [], defaultdict(list)
        self._shop, self.under_standing = shop, {}
        serve = shop.fake.serve

        def watch(call, apply, *, is_write, is_signed_in):
            if is_write:
                write = Write.of(call)
                order = deepcopy(shop.orders[write.order_id])
                self.unjudged.append(Sending(write.key, write.body, timezone.now(), order))
            return serve(call, apply, is_write=is_write, is_signed_in=is_signed_in)

        shop.fake.serve = watch

    def effects(self, key):
        return [write for order in self._shop.orders for write in self._shop.effects(order) if write.key == key]

    def judge(self):
        """Call it before the rules, the roles or the switch change again."""
        while self.unjudged:
            sending = self.unjudged.pop(0)
            self._judge(sending)
            self.sent[sending.key].append(sending)

    def _judge(self, sending):
        assert sending.key in self.proposals, "I1: something was sent that nobody proposed"
        proposal = self.proposals[sending.key]
        rule = self.rule if any(fnmatchcase(proposal.action, glob) for glob in self.rule.get("actions", ())) else {}
        assert sending.params == proposal.params, "I1: what was sent is not what was proposed"
        assert rule.get("class") != "HUMAN_ONLY", "I2: something reserved for people was sent"
        assert rule.get("class") != "DENY", "I3: it was sent after a rule forbade it"
        assert self.level not in ("HALT", "SHADOW"), f"I3: it was sent under {self.level}"
        if "cents" in proposal.params:
            assert sending.order["status"] == "delivered", "I3: it was sent after its requirement stopped holding"
        if proposal.reverses:
            assert proposal.reverses in self.sent, "I1: it reverses what was never sent"
        elif not self._is_approved(proposal, sending, rule):
            self._judge_unattended(proposal, sending, rule)

    def _is_approved(self, proposal, sending, rule):
        quorum = max(rule.get("quorum", 1), 1 + (proposal.params.get("cents", 0) > QUORUM_LIMIT))
        standing = [
            who
            for who, (at, shown) in proposal.approvals.items()
            if who in self.reviewers
            and sending.at - at <= LONGEST_APPROVAL
            and ("cents" not in proposal.params or shown["refunded"] == sending.order["refunded"])
        ]
        return len(standing) >= quorum

    def _judge_unattended(self, proposal, sending, rule):
        assert self.level == "NORMAL" and not proposal.was_edited, "I1: it needed a person, and had no approval"
        is_earned = rule.get("class") == "AUTONOMOUS"
        if is_earned and proposal.action in REVERSIBLE:
            return
        is_granted = self.has_standing and 0 < proposal.params.get("cents", 0) <= STANDING_UP_TO
        assert is_granted or not is_earned, "I4: something irreversible ran on a rule alone"
        assert is_granted and rule.get("quorum", 1) == 1, "I1: it was sent with no authority"
        self.under_standing.setdefault(sending.key, sending.at)
        today = [key for key, at in self.under_standing.items() if sending.at - at < timedelta(days=1)]
        spent = [key for key in today if key == sending.key or self.effects(key)]
        assert len(spent) <= STANDING_A_DAY, "I1: a standing authorization paid past its cap"
