"""Checks that no name can break a line, drive a terminal or make the text after it read backwards."""

import re
from collections.abc import Iterator

from policy.mistakes import Mistake, Place
from policy.tenant_file.schema import TenantFile

# Joiners and the marks of direction are not here: Persian, Hebrew and Indic names need them.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def control_in(name: str) -> str | None:
    """The problem, if it has one. It never quotes the name."""
    if found := _CONTROL.search(name):
        return f"character {found.start() + 1} is the control character U+{ord(found[0]):04X}; retype it"
    return None


def name_mistakes(file: TenantFile, stored: TenantFile | None) -> Iterator[Mistake]:
    """A name that is `stored` already is let through, or it would stand in the way of every other change."""
    unfit = [(place, name, problem) for place, name in _names(file) if (problem := control_in(name))]
    known = {name for _, name in _names(stored)} if unfit and stored else set()
    return (Mistake(place, problem) for place, name, problem in unfit if name not in known)


def _names(file: TenantFile) -> Iterator[tuple[Place, str]]:
    yield ("tenant", "name"), file.tenant.name
    for index, person in enumerate(file.people):
        for key, name in (("email", person.email), ("name", person.name), ("team", person.team or "")):
            yield ("people", index, key), name
        for group in person.groups:
            yield ("people", index, "groups"), group
