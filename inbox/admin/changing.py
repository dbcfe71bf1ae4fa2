"""Puts an admin's change in force."""

from collections.abc import Callable
from datetime import datetime

from decisions import rechecking
from inbox.admin.conflicts import require_unchanged
from inbox.admin.forms.base import Entry
from inbox.admin.sections import PEOPLE, Document, Section
from org.models import Person
from policy import editing


def put_in_force(person: Person, change: Callable[[Document], None], *, reason: str, now: datetime) -> int | None:
    """The revision that it made, or None if nothing differed. Raises BadFile or Refused."""
    if not editing.edit(person, change, now=now, reason=reason):
        return None
    rechecking.make_due(person.tenant, now)
    return person.tenant.revision


def save_entry(
    person: Person, section: Section, name: str | None, entry: Entry | None, *, seen: str, reason: str, now: datetime
) -> int | None:
    """An `entry` of None removes it."""

    def change(document: Document) -> None:
        require_unchanged(section.find(document, name), seen)
        section.put(document, name, entry)
        if section is PEOPLE and entry is None:
            # No page edits `signed_by`, so a signer could otherwise never leave.
            for standing in document["standing"]:
                standing["signed_by"] = [email for email in standing.get("signed_by", ()) if email != name]

    return put_in_force(person, change, reason=reason, now=now)
