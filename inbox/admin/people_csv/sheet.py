"""Reads an uploaded file into rows. It keeps only the columns that it knows, so a salary goes no further."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO, NamedTuple

from inbox.admin.conflicts import Refused
from inbox.admin.people_csv import columns

MOST_ROWS = 50_000
LARGEST_FILE_MB = 25
MOST_COLUMNS = 1_000
LONGEST_ROW = 10**6  # in characters. Each cell costs far more memory than its text
LAST_ROW = 2**20  # of a spreadsheet, which may save every one that is empty
HEADER_WITHIN_ROWS = 50
DELIMITERS = ",;\t|"

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_NOT_UTF8 = (
    "This file is not a CSV in UTF-8. In Excel, choose File › Save As › “CSV UTF-8”. "
    "In Google Sheets, choose File › Download › “Comma-separated values”."
)


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: dict[str, str]  # by field
    overflows: bool  # it has a value where there is no header, so its cells may have slipped


@dataclass(frozen=True)
class Sheet:
    headers: dict[str, str]  # by field, as the file spells them
    ignored: list[str]
    rows: list[Row]


def read(file: IO[bytes]) -> Sheet:
    """Raises Refused, with what to do about it."""
    text, delimiters = _text_of(file), DELIMITERS
    if stated := _SEP_LINE.match(text):  # Excel hides this line, so it has no row number
        text, delimiters = text[stated.end() :], stated[1] + DELIMITERS
    lines = io.StringIO(text, newline="")
    delimiter, header_number = _find_header(lines, delimiters)
    records = islice(_records(lines, delimiter), header_number - 1, None)
    headers = _tidy_headers(next(records)[1])
    positions = columns.positions(headers)
    rows = list(islice(_rows(records, headers, positions), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise Refused(f"A file can have up to {MOST_ROWS:,} rows. Split this one, and import the managers first.")
    if not rows:
        raise Refused(f"There are no people under the header in row {header_number}.")
    ignored = [header for position, header in enumerate(headers) if header and position not in positions.values()]
    return Sheet({field: headers[position] for field, position in positions.items()}, ignored, rows)


def _text_of(file: IO[bytes]) -> str:
    data = file.read(LARGEST_FILE_MB * 10**6 + 1)
    if len(data) > LARGEST_FILE_MB * 10**6:
        raise Refused(f"A file can be up to {LARGEST_FILE_MB} MB. Delete the columns that Sayso doesn’t read.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refused(_NOT_UTF8) from None
    if "\0" in text:  # valid UTF-8, and never part of a text
        raise Refused(_NOT_UTF8)
    return text


def _records(lines: io.StringIO, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Unless it is strict, a quote that is never closed swallows the rows after it."""
    lines.seek(0)
    number = row_starts_at = 0

    def next_line() -> str:
        line = lines.readline(LONGEST_ROW + 1)
        if lines.tell() - row_starts_at > LONGEST_ROW:
            raise csv.Error
        return line

    reader = csv.reader(iter(next_line, ""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            if number > LAST_ROW:
                raise Refused(f"A file can have up to {MOST_ROWS:,} rows. Delete the empty ones.")
            row_starts_at = lines.tell()
            yield number, cells
    except csv.Error:
        raise Refused(
            f'Row {number + 1:,} has a quotation mark (") that doesn’t close at the end of its cell, or is '
            "far too long. Correct it, or save the file again from a spreadsheet."
        ) from None


def _find_header(lines: io.StringIO, delimiters: str) -> tuple[str, int]:
    """The delimiter and the row that name the most fields, the email among them."""
    found = []
    for delimiter in delimiters:
        with suppress(Refused):  # under the wrong delimiter, a sound file looks broken
            for number, cells in islice(_records(lines, delimiter, strict=False), HEADER_WITHIN_ROWS):
                if "email" in (fields := columns.fields_named(cells[:MOST_COLUMNS])):
                    found.append((len(fields), delimiter, number))
    if not found:
        raise Refused(
            f"No column is headed “Email” or “Work email” in the first {HEADER_WITHIN_ROWS} rows. Add a row of "
            "headers, with commas, semicolons or tabs between them."
        )
    return max(found, key=lambda each: each[0])[1:]


def _tidy_headers(cells: list[str]) -> list[str]:
    if any(cells[MOST_COLUMNS:]):
        raise Refused(f"A file can have up to {MOST_COLUMNS:,} columns. Delete those that Sayso doesn’t read.")
    headers = [" ".join(cell.split()) for cell in cells]
    while not headers[-1]:
        headers.pop()
    return headers


def _rows(records: Iterator[tuple[int, list[str]]], headers: list[str], positions: dict[str, int]) -> Iterator[Row]:
    for number, record in records:
        if "".join(record).strip():
            cells = {field: record[at].strip() for field, at in positions.items() if at < len(record)}
            if cells.get("email") != headers[positions["email"]]:  # exports that were joined repeat their header
                yield Row(number, cells, overflows=bool("".join(record[len(headers) :]).strip()))
