"""`/metrics`: the whole install's tallies, for Prometheus. Every label comes from a fixed list in the code."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from decisions.models import Decision
from decisions.states import CLOSED, OPEN
from inbox.insights import timing
from inbox.insights.totals import steps, summed, under
from inbox.models import Tally

# Each is one of `durations.STEPS_MS`, so the buckets are exact.
BUCKETS_MS = (10, 30, 100, 300, 1_000, 3_000, 10_000, 60_000, 300_000, 900_000, 3_600_000, 18_000_000, 90_000_000)
_PREFIXES = ("closed:", "elevated:", "took:", "total_ms:")


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.SAYSO_METRICS_TOKEN:
        return HttpResponse("Set SAYSO_METRICS_TOKEN to turn this on.\n", "text/plain", 404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.SAYSO_METRICS_TOKEN}"):
        refusal = "Send SAYSO_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(refusal, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    from prometheus_client import exposition  # not at start-up, which most installs would pay for in vain

    text = exposition.generate_latest(_Collector())
    return HttpResponse(text, exposition.CONTENT_TYPE_PLAIN_0_0_4, headers={"Cache-Control": "no-store"})


class _Collector:
    def collect(self) -> Iterator[Any]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

        wanted = Q(*(Q(mark__startswith=each) for each in _PREFIXES), _connector=Q.OR)
        counts = summed(Tally.objects.filter(wanted, monthly=True))

        closed = CounterMetricFamily("sayso_decisions_closed", "Decisions, by how they ended.", labels=["outcome"])
        for state in CLOSED:
            closed.add_metric([state.value], counts[f"closed:{state}"])
        elevated = CounterMetricFamily("sayso_elevations", "Why a person was asked, beyond a rule.", labels=["reason"])
        for reason, count in sorted(under(counts, "elevated").items()):
            elevated.add_metric([reason], count)
        stages = HistogramMetricFamily("sayso_stage_duration_seconds", "How long each stage took.", labels=["stage"])
        for stage in timing.STAGES:
            stages.add_metric([stage], _buckets(steps(counts, stage)), counts[f"total_ms:{stage}"] / 1_000)
        waiting = GaugeMetricFamily("sayso_decisions_open", "Open decisions, by state.", labels=["state"])
        now = Counter(dict(Decision.objects.filter(closed_at=None).values_list("state").annotate(n=Count("*"))))
        for state in OPEN:
            waiting.add_metric([state.value], now[state])
        yield from (closed, elevated, stages, waiting)


def _buckets(taken: dict[int, int]) -> list[tuple[str, float]]:
    within = [(str(edge / 1_000), sum(count for ms, count in taken.items() if ms <= edge)) for edge in BUCKETS_MS]
    return [*within, ("+Inf", sum(taken.values()))]
