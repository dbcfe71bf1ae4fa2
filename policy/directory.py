"""Who is in a tenant, as far as a pre-check needs to know."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from policy.expressions import ExpressionError


class Listing(NamedTuple):
    team: str | None = None
    manager: str | None = None
    timezone: str | None = None
    attends: bool = False  # they may use /attention


class Directory:
    def __init__(self, people: Mapping[str, Listing]) -> None:
        self.people = people

    def listing(self, email: str | None) -> Listing:
        """Someone from outside, such as a customer, has an empty one."""
        return self.people.get(email or "", Listing())

    def closure(self, names: Iterable[str]) -> tuple[str, ...]:
        """Everyone whom `everyone`, `team:NAME`, `reports:EMAIL` (at any depth) and plain addresses reach."""
        reached: set[str] = set()
        for name in names:
            kind, _, rest = name.partition(":")
            if name == "everyone":
                reached.update(self.people)
            elif kind == "team" and rest in self._teams:
                reached.update(self._teams[rest])
            elif kind == "reports" and rest.lower() in self.people:
                below = list(self._reports.get(rest.lower(), ()))
                for email in below:
                    below += self._reports.get(email, ())
                reached.update(below)
            elif kind in ("team", "reports"):
                # Counting it as one person would understate the reach.
                raise ExpressionError(f'"{name}" names nobody in this organisation')
            else:
                reached.add(name.strip().lower())
        return tuple(sorted(reached))

    @cached_property
    def _teams(self) -> dict[str | None, list[str]]:
        return self._grouped_by("team")

    @cached_property
    def _reports(self) -> dict[str | None, list[str]]:
        return self._grouped_by("manager")

    def _grouped_by(self, field: str) -> dict[str | None, list[str]]:
        groups = defaultdict(list)
        for email, listing in self.people.items():
            groups[getattr(listing, field)].append(email)
        return dict(groups)
