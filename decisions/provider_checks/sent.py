"""What the receipts say of one connection's effects."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from connectors.interface import Effect, ListsEffects
from decisions.models import Attempt, Decision
from decisions.provider_checks.comparing import Said, Sent
from decisions.states import SUCCEEDED, Finding, Part, State
from policy import store
from policy.actions import Action
from policy.models import ActionVersion

LAG = timedelta(minutes=5)  # allowed for a provider's clock, and for its lists to catch up
_SUCCEEDED = Q(state__in=SUCCEEDED) | Q(finding=Finding.SAID_APPLIED, closed_at__isnull=False)


def actions_on(tenant_id: UUID, connection: str) -> list[Action]:
    """Every version that there has been."""
    versions = ActionVersion.objects.filter(tenant=tenant_id).values_list("id", "definition")
    return [store.version(key) for key, written in versions if written.get("connection") == connection]


def closed_since(tenant_id: UUID, actions: Iterable[Action], since: datetime) -> QuerySet[Decision]:
    recent = Decision.objects.filter(tenant=tenant_id, receipt__tenant=tenant_id, receipt__sealed_at__gte=since)
    return recent.filter(action_version__in=[each.id for each in actions])


def by_key(
    tenant_id: UUID, connection: str, lister: ListsEffects, effects: list[Effect], since: datetime, until: datetime
) -> dict[str, Sent]:
    """Each decision whose key is on one of the effects, or should be."""
    actions = {each.id: each for each in actions_on(tenant_id, connection)}
    making = (
        each for each in actions.values() if (write := each.definition.write) and lister.lists(write.method, write.path)
    )
    attempts = Attempt.objects.filter(decision=OuterRef("id"))
    unlisted = attempts.filter(Q(started_at__lt=since) | Q(skipped=True) | Q(already_true=True))
    settled = closed_since(tenant_id, making, since).filter(_SUCCEEDED, ~Exists(unlisted), closed_at__lt=until - LAG)
    expected = set(settled.values_list("id", flat=True))
    named = Decision.objects.filter(tenant=tenant_id, id__in=expected | _ids(effects))
    decisions = list(named.only("state", "finding", "target", "action_version"))
    taken_back = _taken_back(tenant_id, decisions, actions, since)
    return {
        str(each.id): Sent(each.id, Said.EITHER if each.id in taken_back else _said(each), each.id in expected)
        for each in decisions
    }


def _ids(effects: list[Effect]) -> set[UUID]:
    found = set()
    for each in effects:
        with suppress(ValueError):
            found.add(UUID(each.key or ""))
    return found


def _said(decision: Decision) -> Said:
    if decision.succeeded:
        return Said.STANDS
    return Said.NEVER_HAPPENED if decision.state == State.FAILED else Said.EITHER


def _taken_back(tenant_id: UUID, decisions: list[Decision], actions: dict[UUID, Action], since: datetime) -> set[UUID]:
    """By an undo, or by a later decision that runs its compensator's action on its target."""
    undoing = Decision.objects.filter(parent__in=decisions, part=Part.REVERSAL).filter(_SUCCEEDED | Q(closed_at=None))
    found = set(undoing.values_list("parent", flat=True))
    reverses = {key: back.action for key, each in actions.items() if (back := each.definition.compensator)}
    reversing = closed_since(tenant_id, (each for each in actions.values() if each.name in reverses.values()), since)
    rows = reversing.filter(_SUCCEEDED, parent=None).order_by("id").values_list("action", "target", "id")
    latest: dict[tuple[str | None, str], UUID] = {(action, target): key for action, target, key in rows}
    for each in decisions:
        reverse = reverses.get(each.action_version_id) if each.action_version_id else None
        if latest.get((reverse, each.target), each.id) > each.id:
            found.add(each.id)
    return found
