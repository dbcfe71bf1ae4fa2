"""Every write to a tenant's records is made in turn, and noted with who made it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction

from connectors.records.models import RecordChange
from org.locks import lock_for
from org.models import Person


class Refused(Exception):
    """Nothing was written. The message says why, and quotes nothing personal."""


@dataclass(frozen=True)
class Author:
    """A person, or a decision by its effect key."""

    tenant_id: UUID
    at: datetime
    person: Person | None = None
    key: str | None = None
    request: str = ""

    def note(self, record: str, summary: str, reply: dict[str, Any], reason: str = "") -> RecordChange:
        return RecordChange.objects.create(
            tenant_id=self.tenant_id,
            record=record,
            summary=summary,
            reason=reason,
            at=self.at,
            by=self.person,
            key=self.key,
            request=self.request,
            reply=reply,
        )

    def members(self, emails: Iterable[str]) -> dict[str, Person]:
        wanted = set(emails)
        found = Person.objects.filter(tenant=self.tenant_id, active=True, email__in=wanted)
        if len(found) != len(wanted):
            raise Refused("It names someone who is not in this organisation.")
        return {person.email: person for person in found}

    def member(self, email: str) -> Person:
        return self.members([email])[email]


@contextmanager
def writing(tenant_id: UUID) -> Iterator[None]:
    """One transaction, with no other write beside it. So versions commit in the order of their numbers."""
    with transaction.atomic():
        lock(tenant_id)
        yield


def lock(tenant_id: UUID) -> None:
    lock_for("records", tenant_id)


def made_with(tenant_id: UUID, key: str) -> RecordChange | None:
    return RecordChange.objects.filter(tenant=tenant_id, key=key).first()
