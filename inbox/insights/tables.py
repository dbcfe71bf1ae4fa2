"""A figure's data, from which its table, its CSV and its chart are all made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inbox.display.spreadsheet import first_line, inert, lines
from inbox.insights import durations

NOT_MEASURED = "Not measured yet"


class Cell(NamedTuple):
    value: float | None
    text: str
    url: str = ""


class Column(NamedTuple):
    title: str
    unit: str = ""  # of its values in the CSV


class Row(NamedTuple):
    label: str
    cells: Sequence[Cell]
    note: str = ""
    action: str = ""  # the address of a rule's draft


@dataclass(frozen=True)
class Table:
    heading: str  # of the labels
    columns: Sequence[Column]
    rows: Sequence[Row]
    sample: int
    sample_of: str  # in the singular
    url: str  # of all the decisions in the sample


def number(count: int, url: str = "") -> Cell:
    return Cell(count, f"{count:,}", url if count else "")


def share(part: float, whole: int, *, fewest: int = 1) -> Cell:
    if whole < fewest:
        return Cell(None, NOT_MEASURED)
    percent = round(100 * part / whole, 1)
    return Cell(percent, "under 0.1%" if part and not percent else f"{percent:g}%")


def duration(ms: int | None) -> Cell:
    return Cell(None, NOT_MEASURED) if ms is None else Cell(ms / 1_000, durations.in_words(ms))


def as_csv(table: Table) -> Iterator[str]:
    titles = (f"{title} ({unit})" if unit else title for title, unit in table.columns)
    yield first_line([table.heading, *titles])
    yield lines([inert(row.label), *(cell.value for cell in row.cells)] for row in table.rows)
