"""A person steps into a case: stops it, takes it over and hands it back, or corrects what the agent assumed."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from decisions import access, remit
from decisions.batch import Batch
from decisions.models import Decision, Intervention, Response
from decisions.refusals import AlreadyAnswered, NotAllowed
from decisions.stages import record
from decisions.states import Block, State
from decisions.transactions import on_request
from org.compiled import Compiled, among
from org.models import Person
from policy.describe import Description
from policy.rulebook import Rulebook

Kind = Intervention.Kind


def with_its_case(decision_id: UUID) -> QuerySet[Decision]:
    """The decision and the open ones of its case, in the order in which to lock them."""
    tenant_id, case = Decision.objects.values_list("tenant", "case").get(pk=decision_id)
    others = Q(tenant=tenant_id, case=case, closed_at=None) & ~Q(case="") if case else Q()
    return Decision.objects.filter(Q(pk=decision_id) | others).order_by("id")


def stop(batch: Batch, response: Response) -> None:
    _close_case(batch, response, State.CANCELLED, f"The case was stopped by {response.person.name}")


def take_over(batch: Batch, decision: Decision, response: Response) -> None:
    _close_case(batch, response, State.TAKEN_OVER, f"{response.person.name} took over the case")
    _intervene(batch, decision, response, Kind.TAKEOVER)


def _close_case(batch: Batch, response: Response, state: State, what: str) -> None:
    said = what + (f": {response.reason}" if response.reason else ".")
    for decision in batch.decisions.values():
        if decision.is_repair or decision.request_id or remit.is_about(response.person, decision):
            continue
        if decision.is_stoppable:
            decision.overruled_at = batch.now
            batch.move(decision, state, said, by=response.person)
        elif Block.STOPPED not in decision.blocked_by:
            decision.blocked_by = [*decision.blocked_by, Block.STOPPED]
            batch.save(decision)


def correct(batch: Batch, decision: Decision, response: Response) -> None:
    """The case has a new plan version, which is part of each digest, so no approval of the old plan holds."""
    _intervene(batch, decision, response, Kind.CORRECTION)
    for other in batch.decisions.values():
        if other.is_stoppable and other.next_action_at and not other.lease:
            batch.wait(other, batch.now)


def _intervene(batch: Batch, decision: Decision, response: Response, kind: Kind) -> None:
    batch.insert(
        Intervention(
            tenant_id=decision.tenant_id,
            decision_id=decision.id,
            kind=kind,
            case=decision.case,
            agent_id=decision.agent_id,
            target=decision.target,
            person=response.person,
            text=response.reason,
            at=batch.now,
        )
    )


def taken_over(person: Person) -> QuerySet[Intervention]:
    """The cases that people have in hand, of those that this person may see."""
    ongoing = Intervention.objects.filter(tenant=person.tenant_id, kind=Kind.TAKEOVER, ended_at=None)
    return ongoing.filter(decision__in=access.visible(person))


def may_hand_back(person: Person, decision: Decision, book: Rulebook) -> bool:
    return remit.reviews(person, decision, book) and not remit.is_about(person, decision)


def hand_back(person: Person, decision_id: UUID) -> None:
    """Lets the agent propose in the case again. What was cancelled stays cancelled."""
    with on_request(decision_id) as (batch, decision):
        if not may_hand_back(person, decision, batch.book(decision)):
            raise NotAllowed("Only someone who reviews this case may hand it back.")
        ongoing = Intervention.objects.filter(decision=decision, kind=Kind.TAKEOVER, ended_at=None)
        if not ongoing.update(ended_at=batch.now):
            raise AlreadyAnswered("Nobody has this case in hand.")
        batch.note(decision, "case.handed_back", by=person)
        batch.addenda.append(record.addendum(decision, "hand_back", {"person": str(person.id)}, private={}))


def nearness(targeted: Sequence[tuple[Decision, str]]) -> dict[str, set[Any]]:
    """What a query needs in order to find the rows that are near some decisions, each given with its target."""
    return {
        "tenants": {decision.tenant_id for decision, _ in targeted},
        "cases": {decision.case for decision, _ in targeted if decision.case},
        "targets": {target for _, target in targeted},
    }


@Compiled
def _ongoing() -> QuerySet[Intervention]:
    near = Q(among("case", "cases")) | Q(among("target", "targets"))
    found = Intervention.objects.filter(near, among("tenant", "tenants"), ended_at=None)
    return found.select_related("person").order_by("id")


class Interventions:
    """Those that bear on some decisions, each given with its target."""

    # A correction made with no case has only its target to stay with.
    MEMORY_WITHOUT_A_CASE = timedelta(days=1)

    def __init__(self, targeted: Sequence[tuple[Decision, str]]) -> None:
        self._rows = _ongoing(**nearness(targeted)) if targeted else []

    def takeover(self, decision: Decision, described: Description) -> str | None:
        for row in self._of_kind(Kind.TAKEOVER, described):
            if _shares_case(row, decision) or _shares_target(row, decision, described.target):
                return f"{row.person.name} has taken over this case. Do nothing more on it until it is handed back."
        return None

    def corrections(self, decision: Decision, described: Description) -> list[str]:
        since = decision.created_at - self.MEMORY_WITHOUT_A_CASE
        return [
            row.text
            for row in self._of_kind(Kind.CORRECTION, described)
            if _shares_case(row, decision) or (row.at > since and _shares_target(row, decision, described.target))
        ]

    def _of_kind(self, kind: Kind, described: Description) -> list[Intervention]:
        """Nobody has a say in what is about them."""
        return [row for row in self._rows if row.kind == kind and row.person.email != described.subject]


def _shares_case(row: Intervention, decision: Decision) -> bool:
    return row.tenant_id == decision.tenant_id and bool(row.case) and row.case == decision.case


def _shares_target(row: Intervention, decision: Decision, target: str) -> bool:
    """So that an agent can't walk out of a case by giving it another name."""
    return row.agent_id == decision.agent_id and row.target == target
