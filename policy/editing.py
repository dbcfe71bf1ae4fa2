"""A person changes the tenant's set-up in the browser. It passes the same checks as a file."""

from collections.abc import Callable, Iterator
from datetime import datetime
from math import inf
from typing import Any

from django.db import transaction
from pydantic import SecretStr

from connectors.settings import ConnectionSettings
from org.models import Person, Role
from policy import store
from policy.activation import activate
from policy.definitions import Gate
from policy.diff import Change, diff
from policy.mistakes import BadFile, Mistake
from policy.tenant_file import applying, reading
from policy.tenant_file.current import UNREADABLE, current_file, left_out
from policy.tenant_file.schema import PersonEntry, TenantFile


def edit(person: Person, change: Callable[[dict[str, Any]], None], *, now: datetime, reason: str = "") -> list[Change]:
    """Lets `change` alter the set-up as it stands, in the shape of a file, and activates the result.

    The caller checks that the person may. Nothing is expanded from the environment, and `signed_by` signs
    nothing. Raises BadFile, or whatever `change` raises, with nothing changed.
    """
    tenant = person.tenant
    with transaction.atomic():
        store.lock_for_change(tenant)
        before = current_file(tenant)
        change(document := before.as_document())
        document["tenant"]["slug"] = tenant.slug
        if lost := [each.name for each in left_out(tenant, before) if each.name not in document["connections"]]:
            raise BadFile([Mistake((), UNREADABLE.format(name=name)) for name in lost], document)
        _clear_moved_secrets(before, document)
        after = reading.parse(document, before)
        if mistakes := list(overreach(person, before, after)):
            raise BadFile(mistakes, document)
        if changes := diff(before.outline(), after.outline()):
            applying.match(tenant, after, now)
            activate(tenant, after, changes, by=person, now=now, reason=reason)
    return changes


def overreach(person: Person, before: TenantFile, after: TenantFile) -> Iterator[Mistake]:
    yield from _programs_touched(before, after)
    editor = next((each for each in before.people if each.email == person.email), None)
    if editor is None:
        yield Mistake((), "you are no longer a member of this organisation")
    elif Role.OWNER not in editor.roles:
        yield from _owners_touched(before, after)
        yield from _self_appointed(editor, before, after)
        yield from _slack_buttons_touched(before, after)


def _programs_touched(before: TenantFile, after: TenantFile) -> Iterator[Mistake]:
    """A program runs with all the rights of Sayso, which are more than any one tenant's."""
    for name, settings in after.connections.items():
        old = before.connections.get(name)
        if settings.program and not (old and old.program == settings.program):
            yield Mistake(("connections", name), "only the operator may name or change a program, with `sayso apply`")


def _self_appointed(editor: PersonEntry, before: TenantFile, after: TenantFile) -> Iterator[Mistake]:
    """Setting things up is not a say in what goes out."""
    for index, each in enumerate(after.people):
        for key in ("roles", "groups") if each.email == editor.email else ():
            if set(getattr(each, key)) - set(getattr(editor, key)) - {Role.OWNER}:
                yield Mistake(("people", index, key), f"someone else must add to your own {key}")
    for name, gate in after.gates.items():
        old = before.gates.get(name, Gate())
        for key, post in (("adjudicator", "an adjudicator"), ("owner", "a queue's owner"), ("expert", "an expert")):
            if getattr(gate, key) == editor.email != getattr(old, key):
                yield Mistake(("gates", name, key), f"someone else must make you {post}")
        if any(gate.limits.get(group, inf) > old.limits.get(group, inf) for group in editor.groups):
            yield Mistake(("gates", name, "limits"), "someone else must raise the limit of your own group")


def _owners_touched(before: TenantFile, after: TenantFile) -> Iterator[Mistake]:
    """An owner answers every gate, so only an owner may decide who is one."""
    owners = {each.email: each for each in before.people if Role.OWNER in each.roles}
    for index, each in enumerate(after.people):
        if each.email in owners:
            if each.as_json() != owners.pop(each.email).as_json():
                yield Mistake(("people", index), "only an owner may change an owner")
        elif Role.OWNER in each.roles:
            yield Mistake(("people", index, "roles"), "only an owner may make someone an owner")
    if owners:
        yield Mistake(("people",), "only an owner may remove an owner")


def _slack_buttons_touched(before: TenantFile, after: TenantFile) -> Iterator[Mistake]:
    """Whoever chooses the signing secret can forge anyone's press, and whoever chooses the token, their address."""
    name = after.notifications.slack or ""
    slack = after.connections.get(name)
    if slack and slack.signing_secret and slack != before.connections.get(before.notifications.slack or ""):
        place = ("connections", name) if name == before.notifications.slack else ("notifications", "slack")
        yield Mistake(place, "only an owner may choose or change a Slack connection that people can approve from")


def _clear_moved_secrets(before: TenantFile, document: dict[str, Any]) -> None:
    """Or an admin could read a stored secret by pointing its connection at a server of their own."""
    for name, entry in document["connections"].items():
        old = before.connections.get(name)
        if old is None or _has_moved(old, entry):
            document["connections"][name] = _without_stored_secrets(entry)


def _has_moved(old: ConnectionSettings, entry: dict[str, Any]) -> bool:
    """Any address counts, since a secret may go to a second one, such as that for tokens."""
    for name, field in type(old).model_fields.items():
        was, now = getattr(old, name), entry.get(name, field.default)
        is_address = any(isinstance(each, str) and "://" in each for each in (was, now))
        if was != now and (name in ("kind", old.address_field) or (is_address and name not in old.secret_fields)):
            return True
    return False


def _without_stored_secrets(entry: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _without_stored_secrets(value) if isinstance(value, dict) else value
        for name, value in entry.items()
        if not isinstance(value, SecretStr)
    }
