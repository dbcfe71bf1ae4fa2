"""Keeps the signatures on standing authorizations in step with the tenant's set-up."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from org.models import Person, Role, Tenant
from policy.actions import matching
from policy.definitions import Standing
from policy.models import Signature
from receipts.canonical import digest


def draft(
    person: Person, standing: Standing, versions: Mapping[str, int], now: datetime, *, attested: bool
) -> Signature:
    return Signature(
        tenant_id=person.tenant_id,
        standing=standing.id,
        terms_hash=digest(standing.terms()),
        pinned=pins(standing, versions),
        person=person,
        as_owner=person.has_role(Role.OWNER),
        groups=_reviewing_groups(person),
        attested=attested,
        at=now,
    )


def pins(standing: Standing, versions: Mapping[str, int]) -> dict[str, int]:
    return {name: versions[name] for name in sorted(matching(versions, standing.actions))}


def facts(signature: Signature) -> dict[str, Any]:
    """For a receipt."""
    return {
        "standing": signature.standing,
        "terms_hash": signature.terms_hash,
        "action_versions": signature.pinned,
        "person": str(signature.person_id),
    }


def follow(
    tenant: Tenant, authorizations: Sequence[Standing], versions: Mapping[str, int], now: datetime, *, attest: bool
) -> list[Signature]:
    """Ends the signatures whose terms are gone and lapses those whose signer lost a role.

    With `attest`, `signed_by` adds the ones that are missing, which are returned. One that stands is left as
    it is, so a file that changes an action does not sign for the new version.
    """
    current = {standing.id: (standing, digest(standing.terms())) for standing in authorizations}
    standing_by: set[tuple[str, str]] = set()
    for signature in Signature.objects.filter(tenant=tenant, ended_at=None).select_related("person"):
        standing, terms_hash = current.get(signature.standing, (None, None))
        person = signature.person
        if (
            not standing
            or terms_hash != signature.terms_hash
            or (signature.attested and person.email not in standing.signed_by)
        ):
            signature.ended_at = now
            signature.save(update_fields=["ended_at"])
            continue
        standing_by.add((standing.id, person.email))
        kept_roles = person.has_role(Role.OWNER) or (
            not signature.as_owner and set(signature.groups) <= set(_reviewing_groups(person))
        )
        if not kept_roles and not signature.lapsed:
            signature.lapsed = True
            signature.save(update_fields=["lapsed"])

    wanted = [(each, email) for each in authorizations if attest for email in dict.fromkeys(each.signed_by)]
    people = {person.email: person for person in tenant.people.filter(email__in=[email for _, email in wanted])}
    return Signature.objects.bulk_create(
        draft(people[email], standing, versions, now, attested=True)
        for standing, email in wanted
        if (standing.id, email) not in standing_by
    )


def _reviewing_groups(person: Person) -> list[str]:
    return person.groups if person.has_role(Role.REVIEWER) else []
