"""What an agent's own confidence has proved to be worth."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from policy.facts import Circumstances

SHRINKAGE = 30  # the prior weighs as much as this many labels
PRIOR_DISCOUNT = 0.8
FEWEST_LABELS_TO_SHOW = 30

ECE_WINDOW, ECE_FEWEST, ECE_BINS = 200, 100, 5
ECE_DRIFT, ECE_CLAMP = 0.10, 0.15

Knots = Sequence[Sequence[float]]
Sample = tuple[float, int]  # raw confidence, and its label


class Confidence(NamedTuple):
    raw: float | None
    calibrated: float
    sample_size: int


def confidence(raw: float | None, known: Circumstances) -> Confidence:
    if raw is None:
        return Confidence(None, round((known.hits + SHRINKAGE / 2) / (known.labels + SHRINKAGE), 9), known.labels)
    prior = PRIOR_DISCOUNT * raw if known.shared_value is None else known.shared_value
    weight = 0 if known.curve_value is None else known.curve_labels
    calibrated = (weight * (known.curve_value or 0) + SHRINKAGE * prior) / (weight + SHRINKAGE)
    return Confidence(raw, round(calibrated, 9), weight)


def value_at(knots: Knots, raw: float | None) -> float | None:
    if raw is None or not knots:
        return None
    # Below what the curve has seen it falls to zero: a record of sure calls says nothing for an unsure one.
    points = [(0.0, 0.0), *knots] if knots[0][0] > 0 else knots
    place = bisect_right(points, raw, key=lambda point: point[0])
    if place == len(points):
        return points[-1][1]
    (x0, y0), (x1, y1) = points[place - 1], points[place]
    return y0 + (y1 - y0) * (raw - x0) / (x1 - x0)


def fit(samples: Sequence[Sample]) -> list[list[float]]:
    # Imported here, because it takes a second and only the background fit needs it.
    from sklearn.isotonic import IsotonicRegression

    curve = IsotonicRegression(y_min=0, y_max=1).fit([raw for raw, _ in samples], [label for _, label in samples])
    return [[float(x), float(y)] for x, y in zip(curve.X_thresholds_, curve.y_thresholds_, strict=True)]


def overconfidence(samples: Sequence[Sample]) -> float | None:
    """ECE over the latest samples, given oldest first. Being too modest costs nothing."""
    recent = sorted(samples[-ECE_WINDOW:], key=lambda sample: sample[0])
    if len(recent) < ECE_FEWEST:
        return None
    edges = [len(recent) * index // ECE_BINS for index in range(ECE_BINS + 1)]
    bins = (recent[start:end] for start, end in pairwise(edges))
    return sum(max(0.0, sum(raw - label for raw, label in members)) for members in bins) / len(recent)
