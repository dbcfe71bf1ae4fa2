"""The switch: any reviewer may raise it, and only an owner or admin lowers it."""

from django.db import transaction
from django.utils import timezone

from decisions import wakeups
from decisions.models import Decision
from decisions.refusals import NotAllowed, Refusal
from decisions.states import State
from org.access import Permission, may
from org.models import Person
from policy import store
from policy.controls import LEVELS
from policy.models import Switch
from receipts.chain import Entry, Personal, seal

Level = Switch.Level
Scope = Switch.Scope


def set_switch(person: Person, level: Level, scope: Scope = Scope.TENANT, name: str = "", reason: str = "") -> None:
    """In force when it returns: no claim under the old level commits afterwards."""
    if not may(person, Permission.TIGHTEN):
        raise NotAllowed("Only an owner, admin or reviewer may use the switch.")
    tenant = person.tenant
    with store.changing_controls(tenant):
        book, now = store.current(tenant), timezone.now()
        switch = Switch.objects.filter(tenant=tenant, scope=scope, name=name)
        was = switch.values_list("level", flat=True).first()
        names = {Scope.TENANT: [""], Scope.AGENT: list(book.charters), Scope.CONNECTION: list(book.addresses)}[scope]
        if was is None and name not in names:
            raise Refusal(f"There is no such {scope}.")
        if level == (was := was or Level.NORMAL):
            return
        is_lowered = LEVELS.index(level) < LEVELS.index(was)
        if is_lowered and not may(person, Permission.LOOSEN):
            raise NotAllowed("Only an owner or admin may lower the switch.")
        switch.delete()
        if level != Level.NORMAL:
            Switch.objects.create(tenant=tenant, scope=scope, name=name, level=level, by=person, reason=reason, at=now)
        body = {"person": str(person.id), "scope": scope.value, "name": name, "from": str(was), "to": level.value}
        seal([Entry(tenant.id, "switch", body | {"reason": Personal(reason, ())})], now=now)
    if is_lowered:
        waiting = Decision.objects.filter(tenant=tenant, state=State.DEFERRED, lease=None, closed_at=None)
        # After the commit, because a worker that holds one of these rows may be waiting for the tenant's lock.
        with transaction.atomic():
            ids = list(waiting.order_by("id").select_for_update(no_key=True).values_list("id", flat=True))
            waiting.filter(id__in=ids).update(next_action_at=timezone.now())
            wakeups.after_commit()
