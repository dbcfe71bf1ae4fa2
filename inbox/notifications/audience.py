"""Who in one tenant is told of what. It remembers its answers, so it lasts for one reading of the events."""

from datetime import datetime
from functools import cached_property
from uuid import UUID

from decisions import remit
from decisions.models import Decision, Escalation, Question
from inbox.notifications.reach import Reach
from org.models import Person, Role, Tenant
from policy import store


class Audience:
    def __init__(self, tenant: Tenant, now: datetime) -> None:
        self.tenant, self.now = tenant, now
        self.book, controls = store.in_force(tenant)
        self._away = controls.away
        self._answerers: dict[tuple[object, ...], list[Person]] = {}
        self._reach: dict[UUID, Reach] = {}

    def reach(self, person: Person) -> Reach:
        if person.id not in self._reach:
            self._reach[person.id] = Reach.of(person)
        return self._reach[person.id]

    def at_gate(self, decision: Decision) -> list[Person]:
        """Someone who is away is left in peace, if their stand-in can answer."""
        alike = (decision.gate, decision.state, decision.timeouts, decision.subject)
        if alike not in self._answerers:
            able = remit.answerers(decision, self.book)
            self._answerers[alike] = [person for person in able if not set(self._stand_ins([person])) & set(able)]
        return self._answerers[alike]

    def after_timeout(self, decision: Decision) -> list[Person]:
        """The backup, and the queue's owner in their turn. The first reviewers have had their reminder."""
        gate = self.book.gate(decision.gate)
        named = self._group(gate.backup)
        if decision.timeouts >= gate.most_timeouts:
            named += self._person(gate.owner) or self._owners
        called = {*named, *self._stand_ins(named)}
        able = self.at_gate(decision)
        return [person for person in able if person in called] or self._or_owners([], decision)

    def for_ruling(self, decision: Decision) -> list[Person]:
        sides = decision.responses.filter(kind__in=("approve", "reject")).values_list("person", "on_behalf_of")
        partial = {each for pair in sides for each in pair}
        able = [person for person in self.at_gate(decision) if person.id not in partial]
        return [person for person in able if person.email == self.book.gate(decision.gate).adjudicator] or able

    def for_escalation(self, escalation: Escalation) -> list[Person]:
        addressee = escalation.addressee
        named = self._person(addressee) if "@" in addressee else self._group(addressee)
        told = self._or_owners(named, escalation.decision)
        return [*told, *self._stand_ins(told)]

    def for_question(self, question: Question) -> list[Person]:
        gate = self.book.gate(question.gate)
        named = self._person(gate.expert) or [each for group in gate.first_groups for each in self._group(group)]
        return self._or_owners(named, question.decision)

    def _or_owners(self, named: list[Person], decision: Decision | None) -> list[Person]:
        def others(people: list[Person]) -> list[Person]:
            return [each for each in people if decision is None or not remit.is_about(each, decision)]

        return others(named) or others(self._owners)

    def _stand_ins(self, people: list[Person]) -> list[Person]:
        absent = [each for each in self._away if each in people]
        return [person for each in absent for person in self._people if each.is_covered_by(person, self.now)]

    def _person(self, email: str | None) -> list[Person]:
        return [each for each in self._people if each.email == email]

    def _group(self, name: str | None) -> list[Person]:
        return [each for each in self._people if name in each.groups and each.has_role(Role.REVIEWER)]

    @cached_property
    def _owners(self) -> list[Person]:
        return [each for each in self._people if each.has_role(Role.OWNER)]

    @cached_property
    def _people(self) -> list[Person]:
        return list(self.tenant.people.filter(active=True))
