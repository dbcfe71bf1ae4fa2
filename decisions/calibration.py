"""Fits each track record's curve in the background, and clamps an agent that is surer than it should be."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from decisions import learning
from decisions.models import Escalation, Label, SharedCurve, TrackRecord
from decisions.transactions import for_tenant
from policy import confidence

FEWEST_TO_FIT = 10
MOST_TO_FIT = 2_000


def fit_what_changed() -> None:
    families = set()
    for track in TrackRecord.objects.filter(needs_fit=True).select_related("agent"):
        # Cleared first, so that a label which arrives during the fit asks for another.
        TrackRecord.objects.filter(pk=track.pk).update(needs_fit=False)
        _fit(track)
        families.add(track.family)
    for family in families if settings.SAYSO_SHARE_COUNTS else ():
        tracks = TrackRecord.objects.filter(family=family)
        samples = [row[:2] for track in tracks for row in _latest(Label.objects.filter(record=track), 200)]
        if len(samples) >= confidence.FEWEST_LABELS_TO_SHOW:
            SharedCurve.objects.update_or_create(family=family, defaults={"knots": confidence.fit(samples)})


def _latest(labels: QuerySet[Label], most: int) -> list[Any]:
    """(raw, label, time), oldest first."""
    return list(labels.exclude(raw=None).order_by("-at").values_list("raw", "value", "at")[:most])[::-1]


def _fit(seen: TrackRecord) -> None:
    rows: list[tuple[float, int, datetime]] = _latest(Label.objects.filter(record=seen), MOST_TO_FIT)
    if len(rows) < FEWEST_TO_FIT:
        return
    knots = confidence.fit([row[:2] for row in rows])
    with for_tenant(seen.tenant_id) as batch:
        [track] = learning.lock_tracks([seen]).values()
        track.knots, track.curve_labels = knots, len(rows)
        # A reset gives a fresh start, or the same labels would clamp it again at once.
        since_reset = [(raw, label) for raw, label, at in rows if not track.reset_at or at > track.reset_at]
        track.ece = confidence.overconfidence(since_reset)
        name = f"{seen.agent.name} is surer of its {track.family} actions than their results bear out"
        if (track.ece or 0) >= confidence.ECE_CLAMP and not track.clamp:
            track.clamp = TrackRecord.Clamp.OVERCONFIDENT
            summary = f"{name}, so it now asks first. An owner or admin can reset this."
            batch.alert(track.tenant_id, Escalation.Kind.CLAMP, str(track.id), summary)
        elif (track.ece or 0) > confidence.ECE_DRIFT >= (seen.ece or 0):
            batch.alert(track.tenant_id, Escalation.Kind.DRIFT, str(track.id), f"{name}.")
        track.save(update_fields=["knots", "curve_labels", "ece", "clamp"])
