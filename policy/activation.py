"""Puts a set-up in force as the tenant's next revision, with a receipt."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import uuid4

from django.db.models import Max

from org.access import ROLES, Permission
from org.models import Person, Tenant
from policy import quotas, signatures
from policy.diff import Change
from policy.models import ActionVersion, Activation, RulesetVersion
from policy.tenant_file.schema import TenantFile
from receipts.canonical import digest
from receipts.chain import Entry, Personal, seal

# The rest is for the provider's other users, and for requests that can be counted only afterwards.
ATTENDING_ROLES = frozenset(ROLES[Permission.SEE_ATTENTION])


def activate(
    tenant: Tenant,
    file: TenantFile,
    changes: Sequence[Change],
    *,
    by: Person | str,
    now: datetime,
    outline: dict[str, Any] | None = None,
    reason: str = "",
) -> Activation:
    """The caller holds `store.lock_for_change`. `by` is a person, or the operator's account name."""
    tenant.revision, tenant.stamp = tenant.revision + 1, uuid4()
    tenant.save()
    actions, ruleset = _action_versions(tenant, file), _ruleset_version(tenant, file)
    person = by if isinstance(by, Person) else None
    versions = {action.name: action.version for action in actions}
    attested = signatures.follow(tenant, file.standing, versions, now, attest=person is None)
    body = {
        "revision": tenant.revision,
        "by": {"person": str(person.id)} if person else {"operator": Personal(by, ())},
        "ruleset": {"version": ruleset.version, "hash": ruleset.hash},
        "actions": {action.name: {"version": action.version, "hash": action.hash} for action in actions},
        "attested_by_operator": [signatures.facts(signature) for signature in attested],
        "reason": Personal(reason, ()),
        "changes": [
            Personal(change.as_json(), (f"person:{change.path[1]}",) if change.path[0] == "people" else ())
            for change in changes
        ],
    }
    [receipt] = seal([Entry(tenant.id, "activation", body)], now=now)
    activation = Activation.objects.create(
        tenant=tenant,
        revision=tenant.revision,
        ruleset=ruleset,
        setting={
            "timezone": tenant.timezone,
            "currency": tenant.currency,
            "money_ref": tenant.money_ref,
            "quorum_limit": tenant.quorum_limit,
            "people": {
                each.email: [each.team, each.manager, each.timezone, not ATTENDING_ROLES.isdisjoint(each.roles)]
                for each in file.people
            },
            "agent_managers": {agent.name: agent.manager for agent in file.agents if agent.manager},
            "security_contact": tenant.security_contact,
            "reauth_above": tenant.reauth_above,
            "budgets": file.budgets.as_json(),
            "charters": {agent.name: agent.charter for agent in file.agents},
            "routines": {agent.name: agent.routine_json() for agent in file.agents if agent.triggers},
            "addresses": {name: each.address for name, each in file.connections.items() if each.runs_actions},
            **quotas.of_providers(file),
            "notifications": file.notifications.as_json(),
            "gates": {name: gate.as_json() for name, gate in file.gates.items()},
            "standing": [standing.as_json() for standing in sorted(file.standing, key=lambda each: each.id)],
        },
        file=outline,
        by=person,
        at=now,
        receipt_id=receipt.id,
    )
    activation.actions.add(*actions)
    return activation


def _action_versions(tenant: Tenant, file: TenantFile) -> list[ActionVersion]:
    """A definition that the tenant has had before keeps its version."""
    known = list(ActionVersion.objects.filter(tenant=tenant).defer("definition").order_by("version"))
    by_content = {(row.name, row.hash): row for row in known}
    latest = {row.name: row.version for row in known}
    kept, fresh = [], []
    for name, definition in file.actions.items():
        written = definition.as_json()
        if row := by_content.get((name, content := digest(written))):
            kept.append(row)
        else:
            version = latest.get(name, 0) + 1
            fresh.append(ActionVersion(tenant=tenant, name=name, version=version, definition=written, hash=content))
    return kept + ActionVersion.objects.bulk_create(fresh)


def _ruleset_version(tenant: Tenant, file: TenantFile) -> RulesetVersion:
    rules = [rule.as_json() for rule in sorted(file.rules, key=lambda rule: rule.id)]
    versions = RulesetVersion.objects.filter(tenant=tenant)
    return versions.filter(hash=(content := digest(rules))).first() or RulesetVersion.objects.create(
        tenant=tenant,
        version=versions.aggregate(last=Max("version", default=0))["last"] + 1,
        rules=rules,
        hash=content,
    )
