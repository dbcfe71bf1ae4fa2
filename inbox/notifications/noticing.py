"""Turns what happened in one tenant into notices for people and events for webhooks. Nothing is sent from here."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef

from decisions import access, remit
from decisions.models import Decision, DisputeEntry, Escalation, Event, Question, Response
from decisions.states import CLOSED, State
from inbox.models import Delivery, Notice
from inbox.notifications import payloads, reasons
from inbox.notifications.audience import Audience
from inbox.notifications.reach import served
from org.models import Person
from policy import store
from policy.notifications import Topic
from policy.priorities import URGENT
from receipts import bulk

Kind = Notice.Kind
ARRIVED, DISPUTED, WITHDRAWN = (f"decision.{to}" for to in (State.AWAITING_HUMAN, State.ON_HOLD, State.WITHDRAWN))
TIMED_OUT = "gate.timed_out"
CLOSINGS = frozenset(f"decision.{state}" for state in CLOSED)
AGENTS_TURN = (Topic.READY, Topic.NEEDS_EVIDENCE)
# Their events tell the people who can act.
TOLD_AT_THE_GATE = (Escalation.Kind.OVERDUE, Escalation.Kind.DISAGREEMENT)


class Noticing:
    def __init__(self, audience: Audience) -> None:
        self.audience, self.now = audience, audience.now
        self.book = self.audience.book
        self.tells_people = bool(served(self.book.notifications))
        topics = {topic for each in self.book.notifications.webhooks for topic in each.events}
        # The kinds of event that are wanted even of a decision that nobody was asked about.
        self.wanted = {*(CLOSINGS if Topic.CLOSED in topics else ()), *topics.intersection(AGENTS_TURN)}
        self._notices: list[Notice] = []
        self._deliveries: list[Delivery] = []

    @property
    def is_listening(self) -> bool:
        return self.tells_people or bool(self.book.notifications.webhooks)

    def events(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind in (ARRIVED, DISPUTED, TIMED_OUT):
                self._publish(Topic.WAITING, event.at, payloads.of_event(event), event.decision.agent.name)
                self._ask(event)
            elif event.kind in CLOSINGS:
                self._publish(Topic.CLOSED, event.at, payloads.of_event(event), event.decision.agent.name)
            elif event.kind == Topic.NEEDS_EVIDENCE or (event.kind == Topic.READY and _is_cooperative(event.decision)):
                self._publish(Topic(event.kind), event.at, payloads.of_event(event), event.decision.agent.name)
        if self.tells_people:
            self._tell_approvers([event for event in events if event.decision.asked])

    def escalation(self, item: Escalation) -> None:
        self._publish(Topic.ESCALATED, item.opened_at, payloads.of_escalation(item))
        if self.tells_people and item.kind not in TOLD_AT_THE_GATE:
            people = self.audience.for_escalation(item)
            self._tell(people, Kind.ESCALATION, item.id, item.decision, urgent=item.level != "E5", escalation=item)

    def question(self, question: Question) -> None:
        self._publish(Topic.ASKED, question.asked_at, payloads.of_question(question))
        if self.tells_people:
            self._tell(
                self.audience.for_question(question), Kind.QUESTION, question.id, question.decision, question=question
            )

    def dispute(self, entry: DisputeEntry) -> None:
        """Each side hears of every step but its own."""
        sides = {entry.dispute.person_id, entry.dispute.resolver_id} - {entry.author_id}
        if self.tells_people:
            people = Person.objects.filter(id__in=sides, active=True).select_related("tenant")
            self._tell(people, Kind.DISPUTE, entry.id, None, entry=entry)

    def stand_in(self, person: Person) -> None:
        """Of what was already waiting when their colleague left."""
        told = Notice.objects.filter(person=person, decision=OuterRef("pk"), kind__in=Notice.ASKING)
        waiting = access.visible(person).filter(remit.routed_to(person), state=State.AWAITING_HUMAN, closed_at=None)
        untold = waiting.exclude(Exists(told)).exclude(subject=person.email)
        for decision in untold.only("priority", "deadline") if self.tells_people else ():
            self._tell([person], Kind.WAITING, decision.id, decision)

    def save(self) -> None:
        bulk.insert(self._notices, keep_existing=True)
        Delivery.objects.bulk_create(self._deliveries)

    def _ask(self, event: Event) -> None:
        decision = event.decision
        if not self.tells_people:
            return
        if decision.state == State.ON_HOLD and event.kind == DISPUTED:
            self._tell(self.audience.for_ruling(decision), Kind.RULING, event.id, decision)
        elif decision.state == State.AWAITING_HUMAN and event.kind == ARRIVED:
            self._tell(self.audience.at_gate(decision), Kind.WAITING, event.id, decision)
        elif decision.state == State.AWAITING_HUMAN and event.kind == TIMED_OUT:
            self._tell(self.audience.after_timeout(decision), Kind.OVERDUE, decision.id, decision)

    def _tell_approvers(self, events: Sequence[Event]) -> None:
        """An approval is voided in the transaction, and so at the instant, of an event."""
        by_moment = {(event.decision_id, event.at): event for event in events}
        acted = {(event.decision_id, event.at, event.person_id) for event in events}
        withdrawals = {event.decision_id: event for event in events if event.kind == WITHDRAWN}
        given = Response.objects.filter(
            decision__in={event.decision_id for event in events}, kind=Response.Kind.APPROVE
        )
        for approval in given.select_related("person__tenant"):
            if approval.voided_at and (event := by_moment.get((approval.decision_id, approval.voided_at))):
                reason = reasons.why_voided(approval, event, self.book)
            elif not approval.voided_at and (event := withdrawals.get(approval.decision_id)):
                reason = reasons.why_withdrawn(event, self.book)
            else:
                continue
            if (event.decision_id, event.at, approval.person_id) not in acted:
                self._tell([approval.person], Kind.VOIDED, approval.id, event.decision, urgent=True, reason=reason)

    def _tell(
        self,
        people: Iterable[Person],
        kind: Kind,
        key: object,
        decision: Decision | None,
        urgent: bool = False,
        **more: Any,
    ) -> None:
        urgent = urgent or (decision is not None and decision.priority == URGENT)
        for person in people:
            reach = self.audience.reach(person)
            if not reach.media:
                continue
            due = self.now if urgent else self.now + reach.habits.digest
            if decision and decision.deadline:  # a digest leaves at least half of the time to answer
                due = min(due, self.now + (decision.deadline - self.now) / 2)
            self._notices.append(
                Notice(person=person, kind=kind, key=str(key), decision=decision, urgent=urgent, due_at=due, **more)
            )

    def _publish(self, topic: Topic, at: datetime, data: dict[str, Any], agent: str | None = None) -> None:
        tenant = self.audience.tenant
        self._deliveries += [
            Delivery(
                tenant=tenant,
                purpose=Delivery.Purpose.EVENT,
                medium=Delivery.WEBHOOK,
                connection=webhook.connection,
                content={"type": topic, "timestamp": at.isoformat(), "data": {"tenant": tenant.slug, **data}},
                created_at=self.now,
                due_at=self.now,
            )
            for webhook in self.book.notifications.webhooks
            if topic in webhook.events and webhook.agent in (None, agent)
        ]


def _is_cooperative(decision: Decision) -> bool:
    return decision.action_version_id is not None and store.version(decision.action_version_id).is_cooperative
