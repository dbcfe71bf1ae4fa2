"""A search's decisions as CSV, made a piece at a time."""

from collections.abc import Iterator
from datetime import UTC

from django.conf import settings
from django.urls import reverse

from inbox.activity import Search
from inbox.display import money
from inbox.display.spreadsheet import first_line, inert, lines
from inbox.summaries import Summary, summarize
from org.models import Person

CHUNK_SIZE = 1_000
HEADER = (
    *("id", "proposed_at", "agent", "action", "title", "target", "case"),
    *("amount", "minor_units", "currency", "state", "status", "url"),
)


def chunks(person: Person, search: Search) -> Iterator[str]:
    yield first_line(HEADER)
    last = None
    while found := search.older(last, CHUNK_SIZE):
        yield lines(map(_row, summarize(person, found)))
        last = found[-1].id


def _row(summary: Summary) -> list[object]:
    decision = summary.decision
    is_known = money.exponent(decision.currency) is not None
    return [
        decision.id,
        decision.created_at.astimezone(UTC).isoformat(timespec="seconds"),
        *map(inert, (decision.agent.name, decision.action, summary.title, decision.target, decision.case)),
        money.in_major_units(decision.amount, decision.currency) if is_known else "",
        decision.amount,
        decision.currency,
        decision.state,
        summary.words.label,
        settings.SAYSO_URL + reverse("decision", args=[decision.id]),
    ]
