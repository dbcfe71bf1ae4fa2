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
from django.db.models import Expression, F, Field, Func, IntegerField, Lookup, Model, QuerySet, Subquery
from django.db.models.expressions import RawSQL
from django.db.models.query import get_related_populators
from urllib3.util import wait_for_read

TRUSTED_FOR_S = 1
MOST_PREPARED = 256
FEW = 2
FIRST_REPLAN, LONGEST_BETWEEN_REPLANS = 256, 4_096  # in statements
_FAILED = psycopg.pq.TransactionStatus.INERROR
_TIMESTAMP = psycopg.postgres.types["timestamptz"].oid
# Django's own is in Python, so that it can set a zone. The connection's is already UTC.
_read_timestamp: Any = psycopg.adapters.get_loader(_TIMESTAMP, psycopg.pq.Format.TEXT)

_BY_KEY = {"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "jit": "off"}
FROM_NOW_BY_KEY = ", ".join(f"set_config('{name}', '{value}', true)" for name, value in _BY_KEY.items())

Row = TypeVar("Row")
Stored = TypeVar("Stored", bound=Model)


def by_key() -> None:
    """For the rest of a transaction that only looks rows up by their keys.

    Its plans are then made once, and hold however far Postgres's idea of a table's size lags behind a burst.
    """
    fetch(f"SELECT {FROM_NOW_BY_KEY}", [])


def preparing_cursor() -> CursorWrapper:
    """Like `connection.cursor()`, but a statement that comes again is kept parsed, and planned, on the server."""
    database = _ready_database()
    return _wrapped(database, _new_cursor(database, psycopg.Cursor))


def _ready_database() -> Any:
    database: Any = connections[DEFAULT_DB_ALIAS]  # each use of the `connection` proxy would look it up again
    if not database.health_check_done or database.connection is None:
        _check_health(database)
    if (kept := getattr(database, "kept", None)) is None or kept.connection is not database.connection:
        kept = database.kept = _Kept(database.connection)
    with database.wrap_database_errors:
        kept.count_a_statement()
    return database


def _new_cursor(database: Any, kind: type[psycopg.Cursor[Any]]) -> psycopg.Cursor[Any]:
    with database.wrap_database_errors:
        cursor = kind(database.connection)
    cursor.adapters.register_loader(_TIMESTAMP, _read_timestamp)
    return cursor


def _wrapped(database: Any, cursor: psycopg.Cursor[Any]) -> CursorWrapper:
    return (database.make_debug_cursor if database.queries_logged else database.make_cursor)(cursor)


class _Kept:
    """What one connection keeps between statements."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection
        self.cursors: dict[str, tuple[str, psycopg.Cursor[Any]]] = {}
        self._statements, self._replans_at = 0, FIRST_REPLAN

    def count_a_statement(self) -> None:
        """A plan made for a small table scans it, and Postgres takes a minute to notice that it has grown."""
        self._statements += 1
        if self._statements >= self._replans_at and self.connection.info.transaction_status != _FAILED:
            self._replans_at += min(self._statements, LONGEST_BETWEEN_REPLANS)
            self.connection.execute("DISCARD PLANS", prepare=False)


def fetch(sql: str, params: list[Any]) -> list[Any]:
    """A cursor that is given the very same text again keeps its loaders, which take longer to set up than to use."""
    database = _ready_database()
    cursors = database.kept.cursors
    if sql not in cursors:
        if len(cursors) >= MOST_PREPARED:
            cursors.clear()
        cursors[sql] = sql, _new_cursor(database, psycopg.RawCursor)
    sql, cursor = cursors[sql]
    _wrapped(database, cursor).execute(sql, params)
    rows = cursor.fetchall()
    cursor.pgresult.clear()
    return rows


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


def looked_up(rows: QuerySet[Stored], field: str, name: str) -> QuerySet[Stored]:
    """As `rows.filter(among(field, name))`, for a tenant's or agent's rows, among which the field is unique.

    Postgres expects no rows of a new tenant or agent, and so would read all of theirs to find a few.
    """
    model: Any = rows.model
    kind = model._meta.get_field(field).cast_db_type(connections[DEFAULT_DB_ALIAS]).partition("(")[0]
    one = Subquery(rows.filter(**{field: RawSQL("wanted.one", [])}).values("pk"))
    # The inner SELECT hides how many are wanted, or Postgres would plan afresh each time that they are few.
    template, joiner = f"ARRAY(SELECT %(expressions)s::{kind}[])) wanted (one))", " FROM unnest((SELECT "
    keys = Func(one, Given(name), template=template, arg_joiner=joiner, output_field=Field())
    return model.objects.filter(_Among(F("pk"), keys))


def counted(rows: QuerySet[Any, Any]) -> QuerySet[Any, tuple[int]]:
    """As `count()`, for a query that is not sliced, but not yet run."""
    return rows.order_by().values_list(Func(template="count(*)", output_field=IntegerField()))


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
        return make(fetch(sql, params))

    @cached_property
    def _plan(self) -> tuple[str, list[str], Callable[[list[Any]], list[Any]]] | None:
        rows: Any = self._build()
        query = rows.query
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
        from_row = tuple if rows._fields is not None else _model_maker(compiler)
        return sql, names, lambda rows: [from_row(row) for row in compiler.apply_converters(rows, converters)]


def as_array(values: Collection[Any]) -> list[Any] | str:
    """psycopg writes a list item by item in Python. Ids and text go as the array's own text."""
    if all(type(each) is UUID for each in values):
        return "{" + ",".join([f"{each.int:032x}" for each in values]) + "}"
    if all(type(each) is str for each in values):
        return '{"' + '","'.join([each.replace("\\", "\\\\").replace('"', '\\"') for each in values]) + '"}'
    return list(values)


def _is_several(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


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
