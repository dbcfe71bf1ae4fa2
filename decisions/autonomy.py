"""How far each agent may go alone. Sayso suggests a promotion, with its evidence, and a person decides."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from decisions import learning
from decisions.batch import Batch
from decisions.models import Escalation, TrackRecord
from decisions.refusals import NotAllowed, Refusal
from decisions.transactions import for_tenant
from org.access import Permission, may
from org.models import Agent, Person
from policy import store
from policy.actions import matches
from receipts.chain import Entry

Graduation = TrackRecord.Graduation
LADDER: list[str] = list(Graduation.values)
FEWEST_PRACTISED, LEAST_AGREEMENT = 20, 0.8
FEWEST_ANSWERED, LEAST_APPROVAL = 30, 0.95


class Step(StrEnum):
    LEAVE_SHADOW = "leave_shadow"
    LIFT_CAP = "lift_cap"
    RULE_OR_STANDING = "rule_or_standing"


@dataclass(frozen=True)
class Suggestion:
    step: Step
    good: int
    of: int


def tracks(person: Person) -> list[TrackRecord]:
    """One for each active agent and each family within its charter, stored or not."""
    tenant = person.tenant
    actions = store.current(tenant).actions.values()
    stored = TrackRecord.objects.filter(tenant=tenant).select_related("agent").in_bulk()
    blanks = [
        learning.blank_track(agent, family)
        for agent in tenant.agents.filter(active=True).order_by("name")
        for family in sorted({action.family for action in actions if matches(action.name, agent.charter)})
    ]
    return [stored.get(blank.id, blank) for blank in blanks]


def suggestion(track: TrackRecord) -> Suggestion | None:
    if track.graduation == Graduation.SHADOW:
        is_ready = track.practised >= FEWEST_PRACTISED and track.agreed >= LEAST_AGREEMENT * track.practised
        return Suggestion(Step.LEAVE_SHADOW, track.agreed, track.practised) if is_ready else None
    if track.clamp or track.answered < FEWEST_ANSWERED or track.approved < LEAST_APPROVAL * track.answered:
        return None
    step = Step.LIFT_CAP if track.graduation == Graduation.PROPOSE else Step.RULE_OR_STANDING
    return Suggestion(step, track.approved, track.answered)


def graduate(person: Person, agent: Agent, family: str, level: Graduation) -> None:
    with for_tenant(person.tenant_id) as batch:
        track = _lock(person, agent, family)
        if level == track.graduation:
            return
        is_promotion = LADDER.index(level) > LADDER.index(track.graduation)
        if not may(person, Permission.LOOSEN if is_promotion else Permission.TIGHTEN):
            raise NotAllowed("Only an owner or admin may give an agent more room.")
        evidence = {name: getattr(track, name) for name in ("trust", *learning.KEPT_UP_EVIDENCE)}
        _seal(batch, person, track, "graduation", {"from": str(track.graduation), "to": level.value, **evidence})
        track.graduation = level
        if level == Graduation.AUTONOMOUS:
            # Or the next label would take it straight back.
            track.trust = max(track.trust, learning.LEAST_TRUST_TO_RUN_ALONE)
        if not is_promotion:
            track.answered = track.approved = track.practised = track.agreed = 0
        track.save()


def reset_clamp(person: Person, agent: Agent, family: str) -> None:
    if not may(person, Permission.LOOSEN):
        raise NotAllowed("Only an owner or admin may reset this.")
    with for_tenant(person.tenant_id) as batch:
        track = _lock(person, agent, family)
        if not track.clamp:
            return
        _seal(batch, person, track, "clamp_reset", {"clamp": str(track.clamp), "ece": track.ece})
        track.clamp, track.last_ten, track.ece, track.reset_at = "", [], None, batch.now
        track.save()
        alert = Escalation.objects.filter(tenant=track.tenant_id, kind=Escalation.Kind.CLAMP, key=str(track.id))
        alert.filter(settled_at=None).update(settled_at=batch.now, settled_by=person)


def _lock(person: Person, agent: Agent, family: str) -> TrackRecord:
    families = {action.family for action in store.current(person.tenant).actions.values()}
    if agent.tenant_id != person.tenant_id or family not in families:
        raise Refusal("There is no such agent or family of actions.")
    [track] = learning.lock_tracks([learning.blank_track(agent, family)]).values()
    return track


def _seal(batch: Batch, person: Person, track: TrackRecord, kind: str, facts: dict[str, Any]) -> None:
    body = {"person": str(person.id), "agent": str(track.agent_id), "family": track.family, **facts}
    batch.addenda.append(Entry(person.tenant_id, kind, body))
