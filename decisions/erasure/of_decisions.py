"""Erases the decisions that are about someone, and strikes them out of those that only name them."""

from uuid import UUID

from django.db.models import Q, QuerySet

from decisions.erasure import matters, tables
from decisions.erasure.changes import ERASED, STRUCK_OUT, Changes
from decisions.erasure.matters import Matter
from decisions.erasure.scope import Scope, first_of, window
from decisions.erasure.whom import Whom
from decisions.models import Decision, Event, Precheck, ProposalKey, Undelivered

KIND, NOUN, EVENT = "decision", "Decisions", "values.erased"
_SAID = ("params", "intent", "case", "target", "proposal")
# With no lease, the result of a read that is still out is dropped.
_LEFT_ALONE = {"next_action_at": None, "lease": None}


def step(scope: Scope, changes: Changes, cursor: str) -> str:
    whom, rows = scope.whom, Decision.objects.filter(tenant=scope.tenant, erased_at=None)
    if whom:
        return _of_whom(scope, changes, whom, window(rows, cursor))
    keys = window(_past(rows, scope), cursor)
    taken, cursor = first_of(set(keys), keys)
    for matter in matters.load(scope, KIND, Decision, taken):
        _erase(scope, changes, matter)
    return cursor


def catch_up(scope: Scope, changes: Changes, cursor: str) -> str:
    """Takes in what has come to name them meanwhile, such as the edit of a decision that the first pass waited for."""
    assert scope.whom
    rows = Decision.objects.filter(tenant=scope.tenant, erased_at=None)
    lately = rows.filter(Q(closed_at=None) | Q(closed_at__gte=scope.since)).exclude(struck_at__gte=scope.since)
    onward = _of_whom(scope, changes, scope.whom, window(lately, cursor))
    # One of those may itself have been edited while this waited for its lock, so the stretch is read again.
    return (cursor or str(UUID(int=0))) if changes.counts else onward


def _of_whom(scope: Scope, changes: Changes, whom: Whom, keys: list[UUID]) -> str:
    rows = Decision.objects.filter(tenant=scope.tenant, erased_at=None)
    asked = rows.filter(pk__in=keys, request__person__in=whom.members, subject="")
    whole: set[UUID] = set(asked.values_list("pk", flat=True))
    taken, cursor = first_of(whole | matters.that_may_name(scope, whom, KIND, keys), keys)
    found = matters.load(scope, KIND, Decision, taken)
    whole = {each.id for each in found if each.id in whole or _is_about(each, whom)}
    # What takes a decision back, or follows it up, may carry only the provider's ids.
    sequels = set(rows.filter(parent__in=whole, subject="", named=[]).values_list("pk", flat=True))
    for matter in (*found, *matters.load(scope, KIND, Decision, sequels - set(taken))):
        if matter.id in whole or matter.id in sequels:
            _erase(scope, changes, matter)
        elif matter.names(whom):
            _strike(scope, changes, matter, whom)
    return cursor


def _past(rows: QuerySet[Decision], scope: Scope) -> QuerySet[Decision]:
    """Old enough, and with nothing left that could still need its values."""
    being_undone = Decision.objects.filter(tenant=scope.tenant, closed_at=None, parent__isnull=False).values("parent")
    old = rows.filter(closed_at__lt=scope.before, next_action_at=None)
    old = old.exclude(pk__in=scope.disputed)
    return old.exclude(undo_until__gt=scope.since).exclude(pk__in=being_undone)


def _is_about(matter: Matter, whom: Whom) -> bool:
    row = matter.row
    if row["subject"]:
        return whom.is_(row["subject"])
    if len(row["named"]) > 1:
        return False
    if whom.is_identified_in(row["target"]) or whom.owns(row["named"]) or whom.owns(row["params"]):
        return True
    # A member may turn up in any record that they worked on. A customer is in their own.
    return not whom.member and any(map(whom.owns, matter.snapshots.values()))


def _erase(scope: Scope, changes: Changes, matter: Matter) -> None:
    if obstacles := list(matter.obstacles(scope, is_whole=True)):
        changes.obstacles += obstacles
    else:
        matter.erase(changes)
        changes.update(Decision, matter.row, {"precheck_id": None, "amount": 0, **_LEFT_ALONE})
        changes.events.append(Event(decision_id=matter.id, at=changes.now, kind=EVENT))
    changes.counts[NOUN, ERASED] += bool(scope.whom) or not obstacles


def _strike(scope: Scope, changes: Changes, matter: Matter, whom: Whom) -> None:
    changes.obstacles += matter.obstacles(scope, is_whole=False)
    changes.counts[NOUN, STRUCK_OUT] += 1
    row, prechecks = matter.row, matter.rows(Precheck)
    is_in_proposal = whom.is_in([row[column] for column in _SAID])
    keys = [key for key in matter.rows(ProposalKey) if is_in_proposal or whom.is_in(key["key"])]
    matter.strike(changes, whom, [*keys, *(matter.rows(Undelivered) if is_in_proposal else ())])
    if is_in_proposal or whom.is_in(row["assignee"]):  # the index of words follows the events
        changes.events.append(Event(decision_id=matter.id, at=changes.now, kind="name.erased"))
    if is_in_proposal:
        guards = ("repeat_hash", "fingerprint", *(["target"] if whom.is_in(row["target"]) else []))
        veils = {column: tables.DECISION.blanks[column](row) for column in guards}
        changes.update(Decision, row, {column: veil for column, veil in veils.items() if veil or column != "target"})
    if is_in_proposal or whom.is_in([row["supplied"], list(matter.snapshots.values()), prechecks]):
        # Its pre-checks would now give another answer, and its outcome can no longer be looked for.
        changes.update(Decision, row, {"undo_until": None, **_LEFT_ALONE})
        for each in prechecks:
            changes.update(Precheck, each, {"inputs": {"struck": True} | whom.strike(each["inputs"])})
