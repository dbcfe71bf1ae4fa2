"""What happened in the last day to proposals like these."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from decisions.models import Decision
from decisions.states import STOPPED, SUCCEEDED, Finding, State
from decisions.veils import veiled
from org.compiled import Compiled, Given, among
from policy.describe import Description
from policy.models import Restore
from policy.rulebook import Rulebook
from policy.store import InForce

MEMORY = timedelta(days=1)
MOST_SHOWN = 3
REDRAFTED = "The store credit was not given, so Sayso took the offer out. Check what is left."
_RAN_OR_EDITED = (
    *SUCCEEDED,
    State.HUMAN_DECIDED,
    State.REPAIR_ESCALATED,
    State.COMPENSATED,
    State.SUPERSEDED,
)
_MAY_BE_OUT = (State.EXECUTING, State.VERIFYING, State.COMPENSATING, State.OUTCOME_UNKNOWN, State.RECONCILING)
_COLUMNS = ("id", "tenant", "action", "target", "state", "reasons", "repeat_hash", "fingerprint")


@Compiled
def _recent() -> QuerySet[Decision]:
    # That nothing happened may rest on an agent's word alone.
    ran = Q(closed_at__gt=Given("since")) & (Q(state__in=_RAN_OR_EDITED) | Q(finding=Finding.SAID_NOT_APPLIED))
    # Not by `closed_at`, which would tempt Postgres to walk through every open decision.
    may_have_run = Q(receipt=None) & (Q(state__in=_MAY_BE_OUT) | Q(uncertain=True))
    repeated = Q(among("repeat_hash", "unrepeatable"), ran | may_have_run)
    # One that was stopped before its first read has no target.
    near = Q(among("target", "targets")) | Q(among("repeat_hash", "hashes"), target="")
    # A `repeat_hash` is of its tenant too. Saying so again would tempt Postgres to walk through the tenant's history.
    found = Decision.objects.filter(repeated | Q(near, among("tenant", "tenants"), overruled_at__gt=Given("since")))
    return found.only(*_COLUMNS, "closed_at", "overruled_at")


class Recent:
    def __init__(self, described: Sequence[tuple[Decision, Description]], now: datetime) -> None:
        self._repeats: dict[str, list[Any]] = defaultdict(list)
        self._overruled: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        if not described:
            return
        since = now - MEMORY
        plain: dict[str, str] = {}  # by the form in which an erased decision keeps it

        def forms(values: Iterable[str]) -> set[str]:
            plain.update(found := {veiled(each): each for each in values})
            return {*found, *found.values()}

        rows = _recent(
            tenants={decision.tenant_id for decision, _ in described},
            hashes=forms(decision.repeat_hash for decision, _ in described),
            unrepeatable=forms(each.repeat_hash for each, found in described if not found.action.definition.repeatable),
            targets=forms(found.target for _, found in described),
            since=since,
        )
        for row in rows:
            row.repeat_hash, row.target = (plain.get(each, each) for each in (row.repeat_hash, row.target))
        for row in sorted(rows, key=lambda row: row.closed_at or now, reverse=True):
            if row.overruled_at and row.overruled_at > since:
                self._overruled[row.tenant_id, row.action, row.target or row.repeat_hash].append(row)
            else:
                self._repeats[row.repeat_hash].append(row)

    def rejected_for(self, decision: Decision, described: Description) -> str | None:
        """The reviewer's reason, if an agent is asking again for what was just rejected."""
        if decision.digest or decision.editors:
            return None
        overruled = self._overruled[decision.tenant_id, decision.action, described.target]
        rejected = (row for row in overruled if row.state == State.REJECTED)
        same = (row for row in rejected if row.fingerprint in (decision.fingerprint, veiled(decision.fingerprint)))
        return next((" ".join(row.reasons) for row in same), None)

    def precedents(self, decision: Decision, described: Description, in_force: InForce) -> list[str]:
        book, restore = in_force.book, in_force.controls.restore
        overruled = [
            row
            for key in (described.target, decision.repeat_hash)
            for row in self._overruled[decision.tenant_id, decision.action, key]
        ]
        repeats = self._repeats_of(decision, described)
        return [
            *(_forgotten(decision, restore, book) if restore and not described.action.is_read else []),
            *([REDRAFTED] if "redrafted_from" in decision.proposal else []),
            *(_repeat(row, book) for row in repeats[:MOST_SHOWN]),
            *(_overruling(row, book) for row in overruled[:MOST_SHOWN]),
        ]

    def last_ran_at(self, decision: Decision, described: Description) -> str | None:
        ran = (row for row in self._repeats_of(decision, described) if row.closed_at and row.state != State.SUPERSEDED)
        return next((row.closed_at.isoformat() for row in ran), None)

    def _repeats_of(self, decision: Decision, described: Description) -> list[Any]:
        repeats = [] if described.action.definition.repeatable else self._repeats[decision.repeat_hash]
        return [row for row in repeats if row.id != decision.id]


def _forgotten(decision: Decision, restore: Restore, book: Rulebook) -> list[str]:
    if restore.reviewed_at and decision.created_at > restore.at:
        return []
    when = book.local_time(restore.backed_up_at)
    return [f"Sayso was restored from a backup of {when}. Check that this was not done after that."]


def _repeat(row: Any, book: Rulebook) -> str:
    if not row.closed_at:
        return "The same proposal has been sent, and its result is not yet known."
    told: dict[str, str] = {State.SUPERSEDED: "was edited by a reviewer", State.FAILED: "was said not to have run"}
    what = told.get(row.state, "already went out")
    return f"The same proposal {what} at {book.local_time(row.closed_at)}."


def _overruling(row: Any, book: Rulebook) -> str:
    what = "rejected" if row.state == State.REJECTED else "stopped" if row.state in STOPPED else "undone"
    return f"The same action on this target was {what} at {book.local_time(row.overruled_at)}."
