"""What a pre-check says about whom a decision concerns. `decisions.access` goes by it."""

from collections.abc import Container

from decisions.models import Decision
from decisions.states import Part
from policy.definitions import ActionDefinition
from policy.describe import Description

LONGEST_EMAIL = 254


def named_in(decision: Decision, described: Description) -> list[str]:
    """Besides its subject. A group message names nobody, since each copy is a decision of its own."""
    if described.action.definition.each:
        return []
    copied_to = [decision.proposal["recipient"]] if decision.part == Part.MEMBER else []
    names = {name.strip().lower() for name in (*described.recipients, *copied_to)} - {described.subject}
    return sorted(name for name in names if "@" in name and len(name) <= LONGEST_EMAIL and "\0" not in name)


def is_personal(written: ActionDefinition, subject: str | None, members: Container[str]) -> bool:
    """About a member of staff, with no money in it and nobody outside. `subject` is None until it is known."""
    if not written.subject or written.amount != "0" or written.visibility in ("external", "public"):
        return False
    return subject is None or subject in members
