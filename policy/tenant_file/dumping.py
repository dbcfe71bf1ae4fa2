"""Writes a tenant as the file that `sayso apply` reads."""

import re
from typing import Any

from pydantic import SecretStr

from connectors import kinds
from connectors.models import Connection
from org.models import Tenant
from policy import yaml_text
from policy.models import Signature
from policy.tenant_file.current import current_file, left_out
from policy.tenant_file.reading import EXPANDED_SECTIONS
from receipts.canonical import digest

LOST = "No key opens the secrets of {name}. Take out those that it never had, and put back any `headers` or `env`."


def dump(tenant: Tenant) -> str:
    """It holds no secret, and nothing typed in the browser can make `apply` read the environment or sign."""
    file = current_file(tenant)
    document = file.as_document()
    _keep_only_attested_signers(tenant, document["standing"])
    unreadable, addresses = left_out(tenant, file), {name: each.address for name, each in file.connections.items()}
    for connection in unreadable:
        document["connections"][connection.name], addresses[connection.name] = _with_every_secret(connection)
    for name in EXPANDED_SECTIONS:
        document[name] = _escaped(document[name])
    variables: list[str] = []
    for name, entry in document["connections"].items():
        scope = [tenant.slug, entry["kind"], addresses[name]]
        document["connections"][name] = _with_placeholders(entry, (name,), scope, variables)
    heading = ["Set these to the connections' secrets before `sayso apply`:", *variables] if variables else []
    heading += [LOST.format(name=each.name) for each in unreadable]
    sections = (yaml_text.dumps({name: section}) for name, section in document.items() if section)
    return "".join(f"# {line}\n" for line in heading) + "\n".join(sections)


def _with_every_secret(connection: Connection) -> tuple[dict[str, Any], str]:
    """Its entry and its address. Which secrets it had is as lost as their values."""
    model = kinds.named(connection.kind).settings
    single = (name for name in sorted(model.secret_fields) if not model.model_fields[name].default_factory)
    entry = {"kind": connection.kind, **connection.settings, **dict.fromkeys(single, SecretStr(""))}
    return entry, model.model_construct(**entry).address


def _keep_only_attested_signers(tenant: Tenant, authorizations: list[dict[str, Any]]) -> None:
    signatures = Signature.objects.filter(tenant=tenant, attested=True, ended_at=None)
    attested = set(signatures.values_list("standing", "person__email"))
    for standing in authorizations:
        if signers := [email for email in standing.pop("signed_by", ()) if (standing["id"], email) in attested]:
            standing["signed_by"] = signers


def _escaped(value: Any) -> Any:
    match value:
        case str():
            return value.replace("${", "$${")
        case list():
            return [_escaped(item) for item in value]
        case dict():
            return {key: _escaped(item) for key, item in value.items()}
    return value


def _with_placeholders(value: Any, path: tuple[str, ...], scope: list[Any], variables: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_placeholders(item, (*path, key), scope, variables) for key, item in value.items()}
    if not isinstance(value, SecretStr):
        return value
    # An admin chooses the names and the address. The hash keeps them from spelling out another variable of
    # the operator's, and from drawing a secret to an address that it was not meant for.
    words = re.sub(r"[^A-Za-z0-9]+", "_", f"SECRET_{path[0]}_{path[-1]}_{digest([*scope, *path])[:16]}")
    variables.append(words.upper())
    return f"${{{variables[-1]}}}"
