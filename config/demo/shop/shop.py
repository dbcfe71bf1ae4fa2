"""The shop's customers pay through Stripe and write in through Zendesk. The pack's own agent does the rest."""

import json
import time
from functools import partial
from pathlib import Path

from config.demo import cast
from config.demo.organization import Organization, Scene, Verdict
from config.demo.rounds import replace_whole
from config.demo.shop import tickets
from config.demo.shop.stripe import ShopsStripe
from config.demo.shop.tickets import Ticket
from connectors.zendesk.fake import FakeZendesk
from decisions.models import Decision, Response, Run
from decisions.states import AT_GATE, State

FIRST_ORDER = 1_020
PAID_BEFORE_S = 5 * 24 * 3_600
# When the everyday tickets came, as (days ago, hour).
EVERYDAY = (
    (20, 10.2),
    (19, 14.5),
    (18, 9.4),
    (14, 13.3),
    (13, 10.6),
    (9, 9.8),
    (8, 12.4),
    (8, 15.9),
    (4, 10.3),
    (1, 9.5),
)


class Shop(Organization):
    key, pack, tenant_file = cast.SHOP, "support", Path(__file__).with_name("tenant.yaml")
    providers = {"payments": ShopsStripe, "helpdesk": FakeZendesk}

    def history(self) -> list[Scene]:
        usual = [(*when, tickets.everyday(index)) for index, when in enumerate(EVERYDAY)]
        unusual = [(days_ago, 11.0, ticket) for days_ago, ticket in tickets.UNUSUAL.items()]
        return [Scene(days_ago, hour, partial(self._receive, ticket)) for days_ago, hour, ticket in usual + unusual]

    def verdict_on(self, decision: Decision) -> Verdict:
        rejections = {ticket.email: ticket.rejection for ticket in tickets.UNUSUAL.values()}
        if decision.action == "refund.issue" and (reason := rejections.get(decision.subject)):
            return Verdict(cast.LEAD.email, Response.Kind.REJECT, reason)
        return Verdict(cast.LEAD.email)

    def open(self) -> None:
        for ticket in tickets.OPENING:
            self._receive(ticket)

    def go_on(self) -> bool:
        """Another customer writes once nothing is left for the lead. What takes two may still wait for the owner."""
        own = {"tenant__slug": self.slug, "closed_at": None}
        waiting = Decision.objects.filter(state__in=(State.PROPOSED, *AT_GATE), quorum=1, **own)
        if waiting.exists() or Run.objects.filter(**own).exclude(state=Run.State.ACTING).exists():
            return False
        self._receive(tickets.everyday(len(self.fakes["helpdesk"].tickets)))
        return True

    def publish(self) -> None:
        replace_whole(self.round.file("ledger.json"), json.dumps(self.fakes["payments"].ledger()).encode())

    def _receive(self, ticket: Ticket) -> None:
        stripe, zendesk = self.fakes["payments"], self.fakes["helpdesk"]
        order = f"Order {FIRST_ORDER + len(stripe.charges) + 1}: {ticket.item}"
        customer = stripe.add_customer(ticket.email, name=ticket.customer)
        charge = stripe.add_charge(customer, ticket.cents, description=order, created=int(time.time()) - PAID_BEFORE_S)
        if ticket.bad_line:
            stripe.bad_lines.add(charge)
        number = zendesk.open_ticket(ticket.email, ticket.message, name=ticket.customer, subject=order)
        self.deliver("helpdesk", *zendesk.signed(zendesk.event(number, "ticket.created")))
