"""A replay's differences as CSV, made a piece at a time."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import UTC
from itertools import islice

from django.conf import settings
from django.db.models import QuerySet

from inbox.admin.replay_report import Row, rows
from inbox.display.text import revealed
from inbox.models import ReplayDifference

HEADER = (
    *("decision", "proposed_at", "action", "target", "amount", "shift", "active", "draft"),
    *("skips_a_rejection", "what_happened", "reviewer_said", "url"),
)


def chunks(found: QuerySet[ReplayDifference]) -> Iterator[str]:
    yield "\ufeff" + _lines([HEADER])  # without the mark, Excel doesn't read it as UTF-8
    every = rows(found.iterator(), titles={})
    while some := list(islice(every, 1_000)):
        yield _lines(map(_cells, some))


def _cells(row: Row) -> list[str]:
    difference, decision = row.difference, row.decision
    return [
        *(str(decision.id), decision.created_at.astimezone(UTC).isoformat(timespec="seconds")),
        *(decision.action, decision.target, row.amount, difference.shift, difference.active, difference.draft),
        *("yes" if difference.skips_a_rejection else "no", row.happened, row.said, settings.SAYSO_URL + row.url),
    ]


def _lines(table: Iterable[Iterable[str]]) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(map(_inert, cells) for cells in table)
    return text.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    cell = revealed(cell)
    return f"'{cell}" if cell[:1].isspace() or cell.startswith(tuple("=+-@＝＋－＠")) else cell
