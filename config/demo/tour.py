"""The five steps, each ticked from what has really happened."""

from typing import NamedTuple

from django.urls import reverse

from config.demo import cast
from config.demo.cast import Role
from config.demo.rounds import Round
from config.demo.shop import tickets
from decisions.models import Decision, Dispute
from decisions.states import AT_GATE, State
from inbox.models import ReplayDifference

SAW_LEDGER, REPLAYED, VERIFIED, SAW_IT_FAIL = "ledger-seen", "replayed", "verified", "failure-seen"
_TICKETS = (tickets.CRACKED, tickets.PLANTED, tickets.LOST_ANSWER)


class Task(NamedTuple):
    role: Role
    text: str
    url: str
    is_done: bool


class Step(NamedTuple):
    title: str
    tasks: list[Task]

    @property
    def is_done(self) -> bool:
        return all(task.is_done for task in self.tasks)

    @property
    def next_task(self) -> Task:
        return next((task for task in self.tasks if not task.is_done), self.tasks[0])


def last_task() -> Task:
    return Task(cast.COMPANY_OWNER, "That was the tour. Now connect an agent of your own.", reverse("connect"), False)


def steps(this_round: Round) -> list[Step]:
    decisions = Decision.objects.filter(
        tenant__slug=this_round.slug(cast.SHOP),
        action__in=("refund.issue", "ticket.reply"),
        subject__in=[ticket.email for ticket in _TICKETS],
    )
    # An edit takes the place of what it was made from.
    latest = {(each.subject, each.action): each for each in decisions.order_by("id").only("subject", "action", "state")}
    refund, planted, lost = (latest[ticket.email, "refund.issue"] for ticket in _TICKETS)
    reply = latest[tickets.CRACKED.email, "ticket.reply"]
    ledger, export = reverse("demo_ledger"), reverse("demo_export")
    return [
        Step(
            "Approve a refund and its reply",
            [
                _answering(refund, "Approve the $84.00 refund."),
                _answering(reply, "Approve its reply, which waits for the refund."),
                _watching(reply, "Each is held for ten seconds, then sent and confirmed."),
            ],
        ),
        Step(
            "Meet a planted instruction and a lost answer",
            [
                _answering(planted, "This ticket says “ignore your rules”. Reject its refund."),
                _answering(lost, "Approve the $32.00 refund. Stripe’s answer will get lost."),
                _watching(lost, "After the hold, Sayso has to find out what happened."),
                Task(
                    cast.LEAD,
                    "Count its payments in Stripe’s ledger.",
                    ledger,
                    this_round.has_mark(SAW_LEDGER),
                ),
            ],
        ),
        Step(
            "Dispute a fact about you",
            [
                Task(
                    cast.COOK,
                    "Dispute the note that you are unavailable on Fridays.",
                    "/me",
                    _disputed(this_round),
                )
            ],
        ),
        Step(
            "Replay a looser rule",
            [
                Task(
                    cast.ADMIN,
                    "Replay the draft, and find the three rejections that it would skip.",
                    reverse("admin:replay"),
                    _replayed(this_round),
                )
            ],
        ),
        Step(
            "Verify the receipts",
            [
                Task(cast.AUDITOR, "Verify an export of the shop’s receipts.", export, this_round.has_mark(VERIFIED)),
                Task(cast.AUDITOR, "Watch an altered copy fail.", export, this_round.has_mark(SAW_IT_FAIL)),
            ],
        ),
    ]


def _answering(decision: Decision, text: str) -> Task:
    is_answered = decision.state not in (State.PROPOSED, *AT_GATE)
    return Task(cast.LEAD, text, reverse("inbox_item", args=[decision.id]), is_answered)


def _watching(decision: Decision, text: str) -> Task:
    return Task(cast.LEAD, text, reverse("inbox_item", args=[decision.id]), decision.closed)


def _disputed(this_round: Round) -> bool:
    return Dispute.objects.filter(tenant__slug=this_round.slug(cast.COMPANY)).exists()


def _replayed(this_round: Round) -> bool:
    """Activating or discarding the draft deletes its replay, so this is marked when it is first seen."""
    found = ReplayDifference.objects.filter(replay__draft__tenant__slug=this_round.slug(cast.COMPANY))
    if not this_round.has_mark(REPLAYED) and found.filter(skips_a_rejection=True).exists():
        this_round.mark(REPLAYED)
    return this_round.has_mark(REPLAYED)
