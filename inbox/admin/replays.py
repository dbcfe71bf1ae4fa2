"""Replays a draft against history in steps, so that no request runs for long and none needs a worker."""

import time
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet

from decisions.models import Precheck
from decisions.replay import CHUNK, Comparison, Shift, compare, first_prechecks, prechecks_of
from inbox.admin import drafts, outcomes, versions
from inbox.models import Replay, ReplayDifference, RulesetDraft
from org.models import Tenant
from policy.definitions import Rule

PERIODS = {1: "Last 24 hours", 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last year"}
USUAL_DAYS = 30


def current(draft: RulesetDraft, tenant: Tenant) -> Replay | None:
    """The replay of exactly these rules against those now active."""
    return Replay.objects.filter(draft=draft, digest=draft.digest, against=versions.active_number(tenant)).first()


def start(tenant: Tenant, days: int, now: datetime) -> None:
    with transaction.atomic():
        if draft := drafts.locked(tenant):
            Replay.objects.filter(draft=draft).delete()
            against = versions.active_number(tenant)
            replay = Replay(draft=draft, digest=draft.digest, against=against, days=days, started_at=now)
            replay.total = _history(tenant, replay).count()
            replay.save()


def advance(tenant: Tenant, seconds: float) -> None:
    """Takes one step, and then more until the time is up."""
    stop_at = time.monotonic() + seconds
    while _step(tenant) and time.monotonic() < stop_at:
        pass


def _step(tenant: Tenant) -> bool:
    """Whether there is more to do. The draft's lock keeps two open pages from counting a decision twice."""
    with transaction.atomic():
        draft = drafts.locked(tenant)
        replay = current(draft, tenant) if draft else None
        if draft is None or replay is None or replay.finished:
            return False
        rest = _history(tenant, replay).order_by("id")
        if replay.last_precheck:
            rest = rest.filter(id__gt=replay.last_precheck)
        ids = list(rest.values_list("id", flat=True)[:CHUNK])
        rules = [Rule.model_validate(rule) for rule in draft.rules]
        compared = compare(tenant, prechecks_of(tenant).filter(id__in=ids), rules)
        ReplayDifference.objects.bulk_create(
            [_difference(replay, each) for each in compared if each.shift is not Shift.SAME]
        )
        replay.done += len(ids)
        replay.last_precheck, replay.finished = max(ids, default=None), len(ids) < CHUNK
        replay.save()
    return not replay.finished


def _history(tenant: Tenant, replay: Replay) -> QuerySet[Precheck]:
    # With no end, a busy tenant's replay would chase new proposals for ever.
    return first_prechecks(tenant, replay.started_at - timedelta(days=replay.days)).filter(at__lte=replay.started_at)


def _difference(replay: Replay, found: Comparison) -> ReplayDifference:
    is_known = found.shift is not Shift.UNKNOWN
    return ReplayDifference(
        replay=replay,
        decision_id=found.decision_id,
        shift=found.shift,
        active=outcomes.contrasted(found.active, found.draft),
        draft=outcomes.contrasted(found.draft, found.active) if is_known else "Cannot tell",
        skips_a_rejection=found.skips_a_rejection,
    )
