"""Makes a tenant match a file, all or nothing."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction

from connectors import registry
from connectors.models import Connection
from org import roster
from org.models import Tenant
from policy import store
from policy.activation import activate
from policy.diff import Change, diff
from policy.models import Activation
from policy.tenant_file.current import current_file, left_out
from policy.tenant_file.schema import TenantFile


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    overwritten: list[Change]  # made in the browser since the last file, and not kept by this one


class WouldOverwrite(Exception):
    def __init__(self, plan: Plan) -> None:
        self.plan = plan


def plan_for(file: TenantFile) -> Plan:
    return _plan(Tenant.objects.filter(slug=file.tenant.slug).first(), file.outline())[0]


def apply(file: TenantFile, *, operator: str, now: datetime, force: bool = False) -> Plan:
    outline = file.outline()
    with transaction.atomic():
        tenant, is_new = Tenant.objects.get_or_create(slug=file.tenant.slug, defaults={"name": file.tenant.name})
        store.lock_for_change(tenant)
        plan, last_file = _plan(None if is_new else tenant, outline)
        if plan.overwritten and not force:
            raise WouldOverwrite(plan)
        if plan.changes or diff(last_file, outline):
            match(tenant, file, now)
            activate(tenant, file, plan.changes, by=operator, now=now, outline=outline)
    return plan


def match(tenant: Tenant, file: TenantFile, now: datetime) -> None:
    for name, value in file.tenant:
        setattr(tenant, name, value)
    roster.match_people(tenant, [dict(person) for person in file.people])
    roster.match_agents(tenant, [dict(agent) for agent in file.agents])
    roster.revoke_tokens_of_the_departed(tenant, now)
    Connection.objects.filter(tenant=tenant).exclude(name__in=file.connections).update(active=False)
    for name, settings in file.connections.items():
        registry.store(tenant, name, settings)


def _plan(tenant: Tenant | None, outline: dict[str, Any]) -> tuple[Plan, dict[str, Any]]:
    empty: dict[str, Any] = {section: {} for section in outline}
    if tenant is None:
        return Plan(diff(empty, outline), []), empty
    current = current_file(tenant)
    standing = current.outline()
    files = Activation.objects.filter(tenant=tenant).exclude(file=None).order_by("-revision")
    last_file = empty | (files.values_list("file", flat=True).first() or {})
    changes = diff(standing, outline)
    unreadable = {("connections", each.name) for each in left_out(tenant, current)}
    in_browser = [made for made in diff(last_file, standing) if made.path not in unreadable]
    return Plan(changes, [made for made in in_browser if any(map(made.overlaps, changes))]), last_file
