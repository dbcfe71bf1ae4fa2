"""Loads rulebooks, compiling each once a process."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import transaction

from org.compiled import FROM_NOW_BY_KEY, as_array, fetch, preparing_cursor
from org.models import Tenant
from policy.actions import Action
from policy.controls import Controls
from policy.definitions import ActionDefinition, Budgets, Gate, Quota, Rule, Standing
from policy.directory import Directory, Listing
from policy.models import ActionVersion, Activation, DraftAction
from policy.notifications import Notifications
from policy.routines.definitions import Routine
from policy.rulebook import Rulebook
from policy.rules import Ruleset

# The function takes the locks and only then reads, so that it sees a change that it had to wait for.
_HOLD = f"SELECT id, revision, stamp, {FROM_NOW_BY_KEY} FROM policy_hold($1, $2)"


def current(tenant: Tenant) -> Rulebook:
    return _stamped(tenant.id, tenant.revision, tenant.stamp)


class InForce(NamedTuple):
    book: Rulebook
    controls: Controls


def in_force(tenant: Tenant) -> InForce:
    return _in_force(tenant.id, tenant.revision, tenant.stamp)


def hold_current(tenant_ids: Iterable[UUID]) -> dict[UUID, InForce]:
    """What is in force. Nothing else can come into force until this transaction ends, which goes on `by_key`."""
    ids = sorted(set(tenant_ids))
    rows = fetch(_HOLD, [as_array(ids), as_array([str(lock_key(each)) for each in ids])])
    return {row[0]: _in_force(*row[:3]) for row in rows}


@lru_cache(maxsize=1_024)
def _in_force(tenant_id: UUID, revision: int, stamp: UUID) -> InForce:
    return InForce(_stamped(tenant_id, revision, stamp), Controls.load(tenant_id))


@contextmanager
def changing_controls(tenant: Tenant) -> Iterator[None]:
    """A transaction whose switches or signatures are in force for every claim once it has committed."""
    with transaction.atomic():
        lock_for_change(tenant)
        yield
        tenant.stamp = uuid4()
        tenant.save(update_fields=["stamp"])


def lock_for_change(tenant: Tenant) -> None:
    """Waits for claims under the old set-up to commit, and holds new ones until this transaction ends."""
    with preparing_cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [lock_key(tenant.id)])
    tenant.refresh_from_db()


def lock_key(tenant_id: UUID) -> int:
    return tenant_id.int >> 65


@lru_cache(maxsize=1_024)
def rulebook(tenant_id: UUID, revision: int) -> Rulebook:
    """Of a revision that is known to have committed, as that of a stored pre-check has."""
    return _stamped(tenant_id, revision, None)


@lru_cache(maxsize=1_024)
def _stamped(tenant_id: UUID, revision: int, stamp: UUID | None) -> Rulebook:
    if not revision:  # made in the browser, with nothing registered yet
        tenant = Tenant.objects.get(pk=tenant_id)
        return Rulebook(
            tenant_id, 0, tenant.timezone, tenant.currency, None, None, Directory({}), {}, {}, {}, {}, Ruleset([])
        )
    book = _activated(Activation.objects.values_list("id", flat=True).get(tenant=tenant_id, revision=revision))
    # Drafts come and go between revisions, so a past pre-check names the one that it used.
    rows = DraftAction.objects.filter(tenant=tenant_id).values_list("agent__name", "name", "version") if stamp else ()
    found = {(agent, name): draft(version_id) for agent, name, version_id in rows}
    # A connection's drafts end with it.
    usable = (None, *book.addresses)
    return replace(book, drafts={key: each for key, each in found.items() if each.definition.connection in usable})


@lru_cache(maxsize=1_024)
def _activated(activation_id: int) -> Rulebook:
    activation = Activation.objects.select_related("ruleset").defer("file").get(pk=activation_id)
    setting, ruleset = activation.setting, activation.ruleset
    budgets = Budgets.model_validate(setting["budgets"])
    return Rulebook(
        tenant_id=activation.tenant_id,
        revision=activation.revision,
        timezone=setting["timezone"],
        currency=setting["currency"],
        money_ref=setting["money_ref"],
        quorum_limit=setting["quorum_limit"],
        directory=Directory({email: Listing(*listing) for email, listing in setting["people"].items()}),
        charters={name: tuple(charter) for name, charter in setting["charters"].items()},
        addresses=setting["addresses"],
        actions={row.name: _compiled(row) for row in activation.actions.all()},
        gates={name: Gate.model_validate(gate) for name, gate in setting["gates"].items()},
        ruleset=Ruleset(map(Rule.model_validate, ruleset.rules), ruleset.version),
        budgets=budgets,
        quotas={name: Quota.model_validate(each) for name, each in setting.get("quotas", {}).items()} | budgets.quotas,
        lanes=setting.get("lanes", {}),
        agent_managers=setting["agent_managers"],
        routines={name: Routine.model_validate(each) for name, each in setting.get("routines", {}).items()},
        security_contact=setting["security_contact"],
        reauth_above=setting.get("reauth_above"),
        notifications=Notifications.model_validate(setting.get("notifications", {})),
        standing=tuple(map(Standing.model_validate, setting["standing"])),
    )


def action(book: Rulebook, name: str, version_id: UUID) -> Action:
    """One version of an action, whether or not it is still in force."""
    found = book.actions.get(name)
    return found if found and found.id == version_id else version(version_id)


@lru_cache(maxsize=8_192)
def draft(version_id: UUID) -> Action:
    return replace(version(version_id), is_draft=True)


@lru_cache(maxsize=8_192)
def version(version_id: UUID) -> Action:
    return _compiled(ActionVersion.objects.get(pk=version_id))


def _compiled(row: ActionVersion) -> Action:
    return Action(row.id, row.name, row.version, ActionDefinition.model_validate(row.definition))
