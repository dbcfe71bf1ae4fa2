"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from inbox.display.text import revealed


def first_line(header: Iterable[str]) -> str:
    return "\ufeff" + lines([header])  # without the mark, Excel doesn't read it as UTF-8


def lines(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    text = revealed(text)
    return f"'{text}" if text[:1].isspace() or text.startswith(tuple("=+-@＝＋－＠")) else text
