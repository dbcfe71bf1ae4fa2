"""A search's decisions as CSV, made a piece at a time."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import UTC

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from decisions.models import Decision
from inbox.activity import older
from inbox.display import money
from inbox.display.text import revealed
from inbox.summaries import Summary, summarize
from org.models import Person

CHUNK_SIZE = 1_000
HEADER = (
    *("id", "proposed_at", "agent", "action", "title", "target", "case"),
    *("amount", "minor_units", "currency", "state", "status", "url"),
)


def chunks(person: Person, decisions: QuerySet[Decision]) -> Iterator[str]:
    yield "\ufeff" + _lines([HEADER])  # without the mark, Excel doesn't read it as UTF-8
    last = None
    while found := older(decisions, last, CHUNK_SIZE):
        yield _lines(map(_row, summarize(person, found)))
        last = found[-1].id


def _row(summary: Summary) -> list[object]:
    decision = summary.decision
    is_known = money.exponent(decision.currency) is not None
    return [
        decision.id,
        decision.created_at.astimezone(UTC).isoformat(timespec="seconds"),
        *map(_inert, (decision.agent.name, decision.action, summary.title, decision.target, decision.case)),
        money.in_major_units(decision.amount, decision.currency) if is_known else "",
        decision.amount,
        decision.currency,
        decision.state,
        summary.words.label,
        settings.SAYSO_URL + reverse("decision", args=[decision.id]),
    ]


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    text = revealed(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text[:1].isspace() else text


def _lines(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(rows)
    return buffer.getvalue()
