"""Loads rulebooks, compiling each once a process."""

from collections.abc import Iterable
from functools import lru_cache
from uuid import UUID

from django.db import connection

from org.models import Tenant
from policy.actions import Action
from policy.definitions import ActionDefinition, Gate, Rule, Standing
from policy.models import ActionVersion, Activation
from policy.rulebook import Rulebook
from policy.rules import Ruleset


def current(tenant: Tenant) -> Rulebook:
    return rulebook(tenant.id, tenant.revision)


def hold_current(tenant_ids: Iterable[UUID]) -> dict[UUID, Rulebook]:
    """The rulebooks in force. No other can come into force until this transaction ends."""
    ids = sorted(set(tenant_ids))
    with connection.cursor() as cursor:
        # Two statements, so that the second sees an activation that the first had to wait for.
        cursor.execute(
            "SELECT pg_advisory_xact_lock_shared(key) FROM unnest(%s::bigint[]) key",
            [list(map(_lock_key, ids))],
        )
        cursor.execute("SELECT id, revision FROM org_tenant WHERE id = ANY(%s::uuid[])", [ids])
        return {tenant_id: rulebook(tenant_id, revision) for tenant_id, revision in cursor.fetchall()}


def lock_for_change(tenant: Tenant) -> None:
    """Waits for claims under the old set-up to commit, and holds new ones until this transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_lock_key(tenant.id)])
    tenant.refresh_from_db()


def _lock_key(tenant_id: UUID) -> int:
    return tenant_id.int >> 65


@lru_cache(maxsize=1_024)
def rulebook(tenant_id: UUID, revision: int) -> Rulebook:
    if not revision:  # made in the browser, with nothing registered yet
        tenant = Tenant.objects.get(pk=tenant_id)
        return Rulebook(tenant_id, 0, tenant.timezone, tenant.currency, None, None, 1, {}, {}, {}, {}, Ruleset([]))
    activation = Activation.objects.select_related("ruleset").defer("file").get(tenant=tenant_id, revision=revision)
    setting, ruleset = activation.setting, activation.ruleset
    return Rulebook(
        tenant_id=tenant_id,
        revision=revision,
        timezone=setting["timezone"],
        currency=setting["currency"],
        money_ref=setting["money_ref"],
        quorum_limit=setting["quorum_limit"],
        headcount=setting["headcount"],
        charters={name: tuple(charter) for name, charter in setting["charters"].items()},
        addresses=setting["addresses"],
        actions={row.name: _compiled(row) for row in activation.actions.all()},
        gates={name: Gate.model_validate(gate) for name, gate in setting["gates"].items()},
        ruleset=Ruleset(map(Rule.model_validate, ruleset.rules), ruleset.version),
        standing=tuple(map(Standing.model_validate, setting["standing"])),
    )


def action(book: Rulebook, name: str, version_id: UUID) -> Action:
    """One version of an action, whether or not it is still in force."""
    found = book.actions.get(name)
    return found if found and found.id == version_id else _past_action(version_id)


@lru_cache(maxsize=1_024)
def _past_action(version_id: UUID) -> Action:
    return _compiled(ActionVersion.objects.get(pk=version_id))


def _compiled(row: ActionVersion) -> Action:
    return Action(row.id, row.name, row.version, ActionDefinition.model_validate(row.definition))
