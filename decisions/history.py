"""What happened in the last day to proposals like these."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q

from decisions.models import Decision
from decisions.states import SUCCEEDED, State
from policy.describe import Description
from policy.rulebook import Rulebook

MEMORY = timedelta(days=1)
MOST_SHOWN = 3
_RAN_OR_EDITED = (
    *SUCCEEDED,
    State.HUMAN_DECIDED,
    State.REPAIR_ESCALATED,
    State.COMPENSATED,
    State.SUPERSEDED,
)
_COLUMNS = ("tenant", "action", "target", "state", "reasons", "repeat_hash", "fingerprint")


class Recent:
    def __init__(self, described: Sequence[tuple[Decision, Description]], now: datetime) -> None:
        self._repeats: dict[str, list[Any]] = defaultdict(list)
        self._overruled: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        if not described:
            return
        since = now - MEMORY
        hashes = [decision.repeat_hash for decision, found in described if not found.action.definition.repeatable]
        repeated = Q(repeat_hash__in=hashes, closed_at__gt=since, state__in=_RAN_OR_EDITED)
        overruled = Q(target__in={found.target for _, found in described}, overruled_at__gt=since)
        tenants = {decision.tenant_id for decision, _ in described}
        found = Decision.objects.filter(repeated | overruled, tenant__in=tenants)
        rows = found.values_list(*_COLUMNS, "closed_at", "overruled_at", named=True)
        for row in sorted(rows, key=lambda row: row.closed_at or now, reverse=True):
            if row.overruled_at and row.overruled_at > since:
                self._overruled[row.tenant, row.action, row.target].append(row)
            elif row.state in _RAN_OR_EDITED:
                self._repeats[row.repeat_hash].append(row)

    def rejected_for(self, decision: Decision, described: Description) -> str | None:
        """The reviewer's reason, if an agent is asking again for what was just rejected."""
        if decision.digest or decision.editors:
            return None
        overruled = self._overruled[decision.tenant_id, decision.action, described.target]
        same = (row for row in overruled if row.fingerprint == decision.fingerprint and row.state == State.REJECTED)
        return next((" ".join(row.reasons) for row in same), None)

    def precedents(self, decision: Decision, described: Description, book: Rulebook) -> list[str]:
        overruled = self._overruled[decision.tenant_id, decision.action, described.target]
        repeats = [] if described.action.definition.repeatable else self._repeats[decision.repeat_hash]
        return [
            *(_repeat(row, book) for row in repeats[:MOST_SHOWN]),
            *(_overruling(row, book) for row in overruled[:MOST_SHOWN]),
        ]


def _repeat(row: Any, book: Rulebook) -> str:
    what = "was edited by a reviewer" if row.state == State.SUPERSEDED else "already went out"
    return f"The same proposal {what} at {book.local_time(row.closed_at)}."


def _overruling(row: Any, book: Rulebook) -> str:
    what = "rejected" if row.state == State.REJECTED else "undone"
    return f"The same action on this target was {what} at {book.local_time(row.overruled_at)}."
