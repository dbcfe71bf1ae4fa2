"""A replay's differences as CSV, made a piece at a time."""

from collections.abc import Iterator, Mapping
from datetime import UTC
from itertools import islice

from django.conf import settings
from django.db.models import QuerySet

from inbox.admin.replay_report import Row, rows
from inbox.display.spreadsheet import first_line, inert, lines
from inbox.models import ReplayDifference
from policy.actions import Action

HEADER = (
    *("decision", "proposed_at", "action", "target", "amount", "shift", "active", "draft"),
    *("skips_a_rejection", "what_happened", "reviewer_said", "url"),
)


def chunks(found: QuerySet[ReplayDifference], actions: Mapping[str, Action]) -> Iterator[str]:
    yield first_line(HEADER)
    every = rows(found.iterator(), actions)
    while some := list(islice(every, 1_000)):
        yield lines(map(inert, _cells(row)) for row in some)


def _cells(row: Row) -> list[str]:
    difference, decision = row.difference, row.decision
    return [
        *(str(decision.id), decision.created_at.astimezone(UTC).isoformat(timespec="seconds")),
        *(decision.action, decision.target, row.amount, difference.shift, difference.active, difference.draft),
        *("yes" if difference.skips_a_rejection else "no", row.happened, row.said, settings.SAYSO_URL + row.url),
    ]
