"""Lays a table out as a chart. Places are percentages, so that a chart stretches and its text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from inbox.insights.tables import Cell, Row, Table

MOST_BARS = 8


class Series(NamedTuple):
    title: str
    look: str  # names both a colour and a pattern or a dash


class Piece(NamedTuple):
    look: str
    start: float
    length: float
    title: str
    text: str


class Bar(NamedTuple):
    row: Row
    pieces: list[Piece]
    total: str = ""
    place: float = 0


@dataclass(frozen=True)
class Drawing:
    kind: str  # names its template
    series: Sequence[Series]
    bars: Sequence[Bar] = ()
    lines: Sequence[tuple[str, str]] = ()  # a look, and its points in a square of 100
    marks: Sequence[tuple[float, float]] = ()
    ticks: Sequence[tuple[int, str]] = ()  # from the top
    ends: Sequence[date] = ()
    width: float = 0  # of a column
    left_out: int = 0


def lines(table: Table, looks: Sequence[str]) -> Drawing:
    """The last series is rare, so it is marks and not a line."""
    series, top = _series(table, looks), _ceiling(max(_size([cell]) for row in table.rows for cell in row.cells))
    edges = _edges(table.rows)
    points = [
        [(x, round(100 - _percent(row.cells[column].value or 0, top), 2)) for x, row in edges]
        for column in range(len(series))
    ]
    drawn = [(look, " ".join(f"{x},{y}" for x, y in each)) for look, each in zip(looks[:-1], points, strict=False)]
    marks = [(x, y) for (x, y), (_, row) in zip(points[-1], edges, strict=True) if row.cells[-1].value]
    return Drawing("lines", series, lines=drawn, marks=marks, ticks=_ticks(top), ends=_ends(table))


def columns(table: Table, looks: Sequence[str]) -> Drawing:
    series, top = _series(table, looks), _ceiling(max(_size(row.cells) for row in table.rows))
    room = 100 / len(table.rows)
    width = min(0.75 * room, 14)
    bars = []
    for place, row in enumerate(table.rows):
        upright = [each._replace(start=round(100 - each.start - each.length, 2)) for each in _stack(row, series, top)]
        bars.append(Bar(row, upright, place=round((place + 0.5) * room - width / 2, 2)))
    return Drawing("columns", series, bars, ticks=_ticks(top), ends=_ends(table), width=round(width, 2))


def stacks(table: Table, looks: Sequence[str]) -> Drawing:
    series, rows = _series(table, looks), table.rows[:MOST_BARS]
    sizes = [_size(row.cells[: len(series)]) for row in rows]
    bars = [Bar(row, _stack(row, series, max(sizes)), f"{size:,.0f}") for row, size in zip(rows, sizes, strict=True)]
    return Drawing("stacks", series, bars, left_out=len(table.rows) - len(rows))


def pairs(table: Table, looks: Sequence[str], top: float | None = None) -> Drawing:
    series = _series(table, looks)
    top = top or max((cell.value or 0 for row in table.rows for cell in row.cells[: len(series)]), default=0)
    bars = [
        Bar(
            row,
            [
                Piece(look, 0, _percent(cell.value or 0, top), title, cell.text)
                for (title, look), cell in zip(series, row.cells, strict=False)
                if cell.value is not None
            ],
            row.cells[-1].text,
        )
        for row in table.rows
    ]
    return Drawing("pairs", series, bars)


def _series(table: Table, looks: Sequence[str]) -> list[Series]:
    return [Series(column.title, look) for column, look in zip(table.columns, looks, strict=False)]


def _stack(row: Row, series: Sequence[Series], top: float) -> list[Piece]:
    starts = accumulate((cell.value or 0 for cell in row.cells), initial=0)
    return [
        Piece(look, _percent(start, top), _percent(cell.value, top), title, cell.text)
        for (title, look), cell, start in zip(series, row.cells, starts, strict=False)
        if cell.value
    ]


def _edges(rows: Sequence[Row]) -> list[tuple[float, Row]]:
    """A single day is drawn across the whole width."""
    rows = rows if len(rows) > 1 else [*rows, *rows]
    return [(_percent(place, len(rows) - 1), row) for place, row in enumerate(rows)]


def _size(cells: Sequence[Cell]) -> float:
    return sum(cell.value or 0 for cell in cells)


def _percent(value: float, top: float) -> float:
    return round(100 * value / top, 2) if top else 0


def _ceiling(most: float) -> int:
    """A round number, whose half is whole."""
    rounds = (step * 10**power for power in range(15) for step in (2, 4, 6, 8, 10, 12, 16))
    return next(each for each in rounds if each >= most)


def _ticks(top: int) -> list[tuple[int, str]]:
    return [(0, f"{top:,}"), (50, f"{top // 2:,}"), (100, "0")]


def _ends(table: Table) -> list[date]:
    return list(dict.fromkeys(date.fromisoformat(row.label) for row in (table.rows[0], table.rows[-1])))
