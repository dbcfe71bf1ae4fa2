"""Writes many rows, of several tables if need be, in one statement.

The ORM compiles a placeholder for each value, which halves the pipeline's throughput. Here a table's rows travel
as one JSON array. Columns may hold what orjson can write: text, numbers, booleans, UUIDs, times and lists.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import orjson
from django.contrib.postgres.fields import ArrayField
from django.db import models

from org.compiled import as_array, preparing_cursor
from receipts.columns import ExactJSONField

Record = dict[str, Any]


class Write(NamedTuple):
    sql: str
    params: list[Any]

    def returning(self, columns: str) -> "Write":
        return self._replace(sql=f"{self.sql} RETURNING {columns}")


def insert(rows: Sequence[models.Model], *, keep_existing: bool = False, or_update: str | None = None) -> None:
    together(inserting(rows, keep_existing=keep_existing, or_update=or_update))


def update(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    together(updating(rows, names))


def together(*writes: Write | None) -> list[Any]:
    """None of them sees another's rows, and no two may write the same row. The last goes first, and may return rows."""
    if wanted := [write for write in writes if write]:
        *others, last = (write.sql for write in wanted)
        parts = ", ".join(f"part_{place} AS ({sql})" for place, sql in enumerate(others))
        with preparing_cursor() as cursor:
            cursor.execute(f"WITH {parts} {last}" if parts else last, [each for _, own in wanted for each in own])
            return cursor.fetchall() if " RETURNING " in last else []
    return []


def inserting(
    rows: Sequence[models.Model], *, keep_existing: bool = False, or_update: str | None = None
) -> Write | None:
    """Rows of one model, in order. An automatic key is left to Postgres and not read back."""
    if not rows:
        return None
    columns = _insertable(type(rows[0]))
    conflict = " ON CONFLICT DO NOTHING" if keep_existing else ""
    if or_update:
        conflict = f" ON CONFLICT ({columns.key}) DO UPDATE SET {or_update} = excluded.{or_update}"
    return Write(columns.insert + conflict, [_json(map(columns.of, rows))])


def updating(rows: Sequence[models.Model], names: Sequence[str]) -> Write | None:
    """The named fields of rows of one model, whose key is a UUID."""
    return Changes(type(rows[0]), names).updating(rows) if rows else None


class Changes:
    """Knows how some locked rows are stored, so that an update names only the columns that differ."""

    def __init__(self, model: type[models.Model], names: Sequence[str]) -> None:
        self._columns = _columns(model, (model._meta.pk.name, *names))
        self.stored: dict[Any, Record] = {}

    def watch(self, row: models.Model) -> None:
        self.stored[row.pk] = self._columns.of(row)

    def updating(self, rows: Sequence[models.Model]) -> Write | None:
        columns, key = self._columns, self._columns.key
        changed: set[str] = set()
        records = []
        for record in map(columns.of, rows):
            if (stored := self.stored.get(record[key], {})) != record:
                changed.update([name for name, value in record.items() if not stored or stored[name] != value])
                self.stored[record[key]] = record
                records.append(record)
        if not records:
            return None
        names = (key, *sorted(changed - {key}))
        given = _json({name: record[name] for name in names} for record in records)
        keys = [record[key] for record in records]
        is_one = len(keys) == 1  # as in `Compiled`
        return Write(_update(columns.table, names, is_one), [given, keys[0] if is_one else as_array(keys)])


class _Columns:
    def __init__(self, model: type[models.Model], names: Sequence[str]) -> None:
        fields: list[Any] = [model._meta.get_field(name) for name in names]
        self.table, self.key = model._meta.db_table, str(model._meta.pk.column)
        self._names = [field.attname for field in fields]
        self._exact = [(field.attname, field.get_prep_value) for field in fields if isinstance(field, ExactJSONField)]
        self._arrays = [field.attname for field in fields if isinstance(field, ArrayField)]
        listed = ", ".join(f'"{name}"' for name in self._names)
        self.insert = f"INSERT INTO {self.table} ({listed}) SELECT {listed} FROM {_rows_of(self.table)}"

    def of(self, row: models.Model) -> Record:
        """It shares nothing with the row, so that a later change in place shows."""
        values = row.__dict__
        record = {name: values[name] for name in self._names}
        for name, as_text in self._exact:
            record[name] = as_text(record[name])
        for name in self._arrays:
            record[name] = None if (items := record[name]) is None else [*items]
        return record


_columns = cache(_Columns)


@cache
def _insertable(model: type[models.Model]) -> _Columns:
    return _Columns(model, [field.name for field in model._meta.concrete_fields if field is not model._meta.auto_field])


@lru_cache(maxsize=1_024)
def _update(table: str, names: tuple[str, ...], is_one: bool) -> str:
    key, *others = names
    changes = ", ".join(f'"{name}" = given."{name}"' for name in others)
    return (
        f"UPDATE {table} SET {changes} FROM {_rows_of(table)} given"
        # The list of keys keeps the planner on the index, however many rows it expects from the JSON.
        f" WHERE {table}.{key} = given.{key} AND {table}.{key} = {'%s' if is_one else 'ANY(%s::uuid[])'}"
    )


def _rows_of(table: str) -> str:
    return f"json_populate_recordset(NULL::{table}, %s)"


def _json(records: Iterable[Record]) -> str:
    return orjson.dumps(list(records)).decode()
