"""Queries that the ORM builds once and Postgres plans once. Each of those costs more than running a small one."""

import time
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import count
from typing import Any, Generic, TypeVar
from uuid import UUID

import psycopg
import psycopg.sql
from django.contrib.postgres.expressions import ArraySubquery
from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.utils import CursorWrapper
from django.db.models import Expression, F, Field, Lookup, QuerySet
from django.db.models.query import get_related_populators
from urllib3.util import wait_for_read

TRUSTED_FOR_S = 1
MOST_PREPARED = 256
FEW = 2
_TIMESTAMP = psycopg.postgres.types["timestamptz"].oid
# Django's own is in Python, so that it can set a zone. The connection's is already UTC.
_read_timestamp: Any = psycopg.adapters.get_loader(_TIMESTAMP, psycopg.pq.Format.TEXT)

Row = TypeVar("Row")


def preparing_cursor(kind: type[psycopg.Cursor[Any]] = psycopg.Cursor) -> CursorWrapper:
    """Like `connection.cursor()`, but a statement that comes again is kept parsed, and planned, on the server."""
    database: Any = connections[DEFAULT_DB_ALIAS]  # each use of the `connection` proxy would look it up again
    if not database.health_check_done or database.connection is None:
        _check_health(database)
    with database.wrap_database_errors:
        cursor = kind(database.connection)
    cursor.adapters.register_loader(_TIMESTAMP, _read_timestamp)
    return (database.make_debug_cursor if database.queries_logged else database.make_cursor)(cursor)


def _check_health(database: Any) -> None:
    """Django would ask the server at each request. One that answered a moment ago, and has not hung up, is there."""
    now, live = time.monotonic(), database.connection
    if live and not live.closed and now < getattr(database, "trusted_until", 0) and not wait_for_read(live, 0):
        database.health_check_done = True
        return
    database.close_if_health_check_failed()
    database.ensure_connection()
    database.connection.prepared_max = MOST_PREPARED
    database.trusted_until = now + TRUSTED_FOR_S


class Given(Expression):
    """Stands for a value that each run gives by name."""

    def __init__(self, name: str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


class _Among(Lookup):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        (column, own), (values, given) = self.process_lhs(compiler, connection), compiler.compile(self.rhs)
        return f"{column} = ANY({values})", [*own, *given]


def among(field: str, name: str) -> Lookup:
    """As `field__in`, for a collection that each run gives by name."""
    return _Among(F(field), Given(name))


def among_few(field: str, values: QuerySet[Any, Any]) -> Lookup:
    """As `field__in`, but the values are found first, so that Postgres looks each up and never scans the table."""
    return _Among(F(field), ArraySubquery(values))


class Compiled(Generic[Row]):
    """Gives models, with their annotations and `select_related`, or else the plain tuples of a `values_list`."""

    def __init__(self, build: Callable[[], QuerySet[Any, Row]]) -> None:
        self._build = build

    def __call__(self, **values: Any) -> list[Row]:
        if self._plan is None:
            return []
        sql, names, make = self._plan
        params = [values[name] for name in names]
        for place in range(len(names)):
            if _is_several(several := params[place]):
                # Postgres would plan `ANY` afresh each time for so few, since its kept plan expects ten.
                if 0 < len(several) <= FEW and (any_of := f"= ANY(${place + 1})") in sql:
                    params[place], *others = several
                    more = "".join(f", ${len(params) + 1 + n}" for n in range(len(others)))
                    sql, params = sql.replace(any_of, f"IN (${place + 1}{more})"), params + others
                else:
                    params[place] = as_array(several)
        with preparing_cursor(psycopg.RawCursor) as cursor:
            cursor.execute(sql, params)
            return make(cursor.fetchall())

    @cached_property
    def _plan(self) -> tuple[str, list[str], Callable[[list[Any]], list[Any]]] | None:
        query: Any = self._build().query
        compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, params = compiler.as_sql()
        except EmptyResultSet:  # as with `field__in=[]`
            return None
        names = [each.name for each in params if isinstance(each, Given)]
        # Constants are written out, so that a kept plan can use a partial index.
        places = count(1)
        sql %= tuple(f"${next(places)}" if isinstance(each, Given) else psycopg.sql.quote(each) for each in params)
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        from_row = tuple if query.values_select else _model_maker(compiler)
        return sql, names, lambda rows: [from_row(row) for row in compiler.apply_converters(rows, converters)]


def as_array(values: Collection[Any]) -> list[Any] | str:
    """psycopg writes a list item by item in Python. Ids need no quoting, so they go as the array's text."""
    if all(type(each) is UUID for each in values):
        return "{" + ",".join([f"{each.int:032x}" for each in values]) + "}"
    return list(values)


def _is_several(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


def _model_maker(compiler: Any) -> Callable[[Any], Any]:
    places = compiler.klass_info["select_fields"]
    own = slice(places[0], places[-1] + 1)
    names = [column.target.attname for column, _, _ in compiler.select[own]]
    related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def make(row: Any) -> Any:
        model = compiler.klass_info["model"].from_db(DEFAULT_DB_ALIAS, names, row[own])
        for populator in related:
            populator.populate(row, model)
        for name, place in (compiler.annotation_col_map or {}).items():
            setattr(model, name, row[place])
        return model

    return make
