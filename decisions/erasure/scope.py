"""What every phase of an erasure works from."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from decisions.erasure.places import Catalogue
from decisions.erasure.whom import Whom
from org.models import Tenant

WINDOW = 1_000  # rows that one step looks through
MOST_AT_ONCE = 200  # of them that it changes
HELD = "It also concerns someone under a legal hold. Release that first."


@dataclass(frozen=True)
class Scope:
    tenant: Tenant
    catalogue: Catalogue
    whom: Whom | None  # or else
    before: datetime | None
    held: list[Whom]
    since: datetime
    is_preview: bool
    disputed: set[UUID]  # facts and decisions that retention leaves

    def locked(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Not their keys: whoever adds a row that refers to one may already hold the chain, which this waits for."""
        rows = rows.order_by("pk")
        return rows if self.is_preview else rows.select_for_update(of=["self"], no_key=True)


def window(rows: QuerySet[Any], cursor: str) -> list[Any]:
    later = rows.filter(pk__gt=cursor) if cursor else rows
    return list(later.order_by("pk").values_list("pk", flat=True)[:WINDOW])


def first_of(found: set[Any], keys: list[Any]) -> tuple[list[Any], str]:
    """As many as one step takes, and the cursor after them. A blank one ends the phase."""
    taken = [key for key in keys if key in found][:MOST_AT_ONCE]
    if len(taken) < len(found):
        return taken, str(taken[-1])
    return taken, str(keys[-1]) if len(keys) == WINDOW else ""
