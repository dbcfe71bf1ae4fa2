"""Erases what belongs to no decision or run: rows that stand alone, sealed values, and snapshots that nothing uses."""

from datetime import timedelta
from secrets import token_hex
from typing import Any

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast
from django.db.models.lookups import IRegex

from decisions.erasure.changes import ERASED, RESTATEMENT, STRUCK_OUT, Changes, Obstacle
from decisions.erasure.matters import is_only_about
from decisions.erasure.places import STRUCK, Place
from decisions.erasure.scope import HELD, WINDOW, Scope, first_of, window
from decisions.erasure.whom import Whom, digests_in
from decisions.models import Decision, Snapshot
from policy import store
from receipts.models import ChainHead, Disclosure

SEALED = "Values in other receipts"
AGEING = (
    "data.access",
    "memory.write",
    "dispute",
    "correction",
    "records.change",
    "incident_opened",
    RESTATEMENT,
)  # kinds of receipt
MOST_SNAPSHOTS = 20_000
LONGEST_TRANSACTION = timedelta(minutes=10)


def rows_of(place: Place, scope: Scope, changes: Changes, cursor: str) -> str:
    whom, rows = scope.whom, place.select(place.alone, **{place.tenant: scope.tenant.id})
    if whom is None:
        fixed = {column: blank for column, blank in place.blanks.items() if blank is not STRUCK and not callable(blank)}
        rows = rows.filter(**{f"{place.aged}__lt": scope.before}).exclude(**{} if place.deleted else fixed)
        rows = rows.exclude(pk__in=scope.disputed) if place.is_disputable else rows
    if not (keys := window(rows, cursor)):
        return ""
    found = rows.filter(place.may_name(whom), pk__in=keys).values_list("pk", flat=True) if whom else keys
    taken, cursor = first_of(set(found), keys)
    for row in place.read(scope.locked(rows.filter(pk__in=taken))):
        is_whole = whom is None or place.is_about(row, whom)
        if whom and not is_whole and not whom.is_in(place.values(row)):
            continue
        if any(place.is_about(row, each) for each in scope.held):
            changes.obstacles.append(Obstacle(f"{place.noun}: {HELD}"))
        elif place.unsettled and place.is_unsettled(row):
            changes.obstacles.append(Obstacle(place.unsettled.remedy))
        elif whom and not is_whole:
            swaps = {each: token_hex(32) for each in digests_in([row[column] for column in place.digests])}
            changes.counts[place.noun, STRUCK_OUT] += changes.update(place.model, row, place.struck(row, whom, swaps))
        else:
            changes.counts[place.noun, ERASED] += changes.erase(place, row, whom)
    return cursor


def sealed_values(scope: Scope, changes: Changes, cursor: str) -> str:
    after, whom = int(cursor or 0), scope.whom
    values = Disclosure.objects.filter(receipt__tenant=scope.tenant, receipt__seq__range=(after + 1, after + WINDOW))
    # Those of a decision or a run have gone its way, unless they were added after it was erased.
    of_a_matter = Q(IRegex(Cast("about", TextField()), "[{,](decision|run):[0-9a-f-]{36}"))
    if whom and not scope.is_preview:
        passed = Decision.objects.filter(pk=OuterRef("receipt__ref")).exclude(erased_at=None, struck_at=None)
        of_a_matter &= Q(~Exists(passed), receipt__sealed_at__gte=scope.since)
    values = values.exclude(of_a_matter)
    if whom:
        values = values.filter(Q(value__iregex=whom.sieve) | Q(IRegex(Cast("about", TextField()), whom.sieve)))
    else:
        values = values.filter(receipt__kind__in=AGEING, receipt__sealed_at__lt=scope.before)
        values = values.exclude(receipt__ref__in=scope.disputed)
    for value in values:
        if whom and not whom.is_in([value.about, value.value]):
            continue
        if any(each.is_in(value.about) for each in scope.held):
            changes.obstacles.append(Obstacle(f"{SEALED}: {HELD}"))
        elif whom and not _is_about(value, whom):
            changes.counts[SEALED, STRUCK_OUT] += changes.restate(value, whom, {})
        else:
            changes.drop(value)
            changes.counts[SEALED, ERASED] += 1
    is_more = ChainHead.objects.filter(tenant=scope.tenant, seq__gt=after + WINDOW).exists()
    return str(after + WINDOW) if is_more else ""


def _is_about(value: Disclosure, whom: Whom) -> bool:
    if any(label.startswith("person:") for label in value.about):
        return is_only_about(value, whom)
    return any(map(whom.is_identified_in, value.about)) or (bool(value.about) and whom.owns(value.value))


def snapshots(scope: Scope, changes: Changes, cursor: str) -> str:
    """Several decisions may share one, so it goes only when the last has let go of it."""
    stored = Snapshot.objects.filter(tenant=scope.tenant).values_list("hash", flat=True)
    unused = list(stored.difference(*_references(scope, is_recent=False, changes=changes))[:MOST_SNAPSHOTS])
    if unused:
        # That search held no lock, and a new read of the same record would have used the stored copy.
        store.lock_for_change(scope.tenant)
        recent = _references(scope, is_recent=True, changes=changes)
        changes.delete(Snapshot, *stored.filter(hash__in=unused).difference(*recent))
    return "more" if len(unused) == MOST_SNAPSHOTS else ""


def _references(scope: Scope, *, is_recent: bool, changes: Changes) -> list[QuerySet[Any]]:
    found = []
    for place in scope.catalogue.places:
        if place.snapshots:
            link = place.decision or place.run
            via = "" if link == "pk" else f"{link}__"
            rows = place.select(**{f"{via}tenant": scope.tenant})
            if is_recent:
                rows = rows.exclude(**{f"{via}closed_at__lt": changes.now - LONGEST_TRANSACTION})
            every = "(regexp_matches(%(expressions)s, 'g'))[1]"
            hashes = Func(F(place.snapshots), Value("[0-9a-f]{64}"), template=every, output_field=TextField())
            found.append(rows.annotate(address=hashes).values_list("address"))
    return found
