"""Makes a draft, or a past version, the active rules."""

from datetime import datetime

from inbox.admin import drafts, replays, versions
from inbox.admin.changing import put_in_force
from inbox.admin.conflicts import Refused, fingerprint, require_unchanged
from inbox.admin.sections import Document
from org.models import Person


def activate(person: Person, *, seen: str, reason: str, now: datetime) -> int | None:
    """Raises Refused, or BadFile for a failing example or an action that has since gone."""
    tenant = person.tenant

    def change(document: Document) -> None:
        draft = drafts.locked(tenant)
        if draft is None:
            raise Refused("There is no draft now. Someone has activated or discarded it.")
        if drafts.is_outdated(draft, tenant):
            raise Refused("Not activated: the active rules changed after this draft was started.")
        if fingerprint(draft.rules) != seen:
            raise Refused("Not activated: someone changed the draft after you opened this page.")
        replay = replays.current(draft, tenant)
        if replay is None or not replay.finished:
            raise Refused("Not activated: replay the draft as it now stands first.")
        document["rules"] = draft.rules
        draft.delete()

    return put_in_force(person, change, reason=reason, now=now)


def roll_back(person: Person, number: int, *, seen: str, reason: str, now: datetime) -> int | None:
    """It needs no replay: these rules have been in force, and a bad change must be quick to take back."""

    def change(document: Document) -> None:
        require_unchanged(document["rules"], seen)
        document["rules"] = versions.rules_of(person.tenant, number)

    return put_in_force(person, change, reason=reason, now=now)
