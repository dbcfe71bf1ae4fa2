"""Describes where a table keeps personal values, and what is left of a row without them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Model, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Contains, IRegex

from decisions.erasure.whom import Whom
from org.models import Tenant

Row = dict[str, Any]
STRUCK = object()  # in place of a blank: the column is only ever struck


class Unsettled(NamedTuple):
    rows: Callable[[Row], bool]
    remedy: str


@dataclass(frozen=True, eq=False)
class Place:
    model: type[Model]
    blanks: Mapping[str, Any]  # by column that may hold a personal value: what is left, or a function of the row
    plain: str = ""  # its other columns of text, which hold none
    # A row is part of a decision or a run, and goes with it.
    decision: str = ""
    run: str = ""
    # Or it stands alone, and is counted under this noun.
    noun: str = ""
    tenant: str = "tenant"
    alone: Q = field(default_factory=Q)
    whose: tuple[str, ...] = ()  # columns that say whom it is about: by a Person's id, or text that identifies them
    aged: str = ""  # the time from which retention counts. Blank: it is kept
    is_disputable: bool = False

    deleted: bool | Callable[[Row], bool] = False  # instead of blanked
    records: tuple[str, ...] = ()  # columns that quote other systems, in which they may have an entry
    snapshots: str = ""  # the column that refers to some
    digests: tuple[str, ...] = ()  # columns with hashes of its values
    unsettled: Unsettled | None = None

    def select(self, *conditions: Any, **lookups: Any) -> QuerySet[Any]:
        return self.model._default_manager.filter(*conditions, **lookups)

    def read(self, rows: QuerySet[Any], *more: str) -> list[Row]:
        return list(rows.values("pk", *{*(each.attname for each in self.model._meta.concrete_fields), *more}))

    def may_name(self, whom: Whom) -> Q:
        texts = (IRegex(Cast(column, TextField()), whom.sieve) for column in self.blanks)
        ids = (Contains(Cast(column, TextField()), whom.member) for column in self.whose if whom.member)
        return Q(Q(pk=None), *texts, *ids, _connector=Q.OR)

    def values(self, row: Row) -> list[Any]:
        return [row[column] for column in self.blanks]

    def is_about(self, row: Row, whom: Whom) -> bool:
        said = (str(row[column]) for column in self.whose if row[column])
        return any((whom.member and whom.member in each) or whom.is_identified_in(each) for each in said)

    def is_unsettled(self, row: Row) -> bool:
        return bool(self.unsettled and self.unsettled.rows(row))

    def is_deleted(self, row: Row) -> bool:
        return self.deleted(row) if callable(self.deleted) else self.deleted

    def blanked(self, row: Row) -> Row:
        left = ((column, blank) for column, blank in self.blanks.items() if blank is not STRUCK)
        return {column: blank(row) if callable(blank) else blank for column, blank in left}

    def struck(self, row: Row, whom: Whom, swaps: Mapping[str, str]) -> Row:
        struck = {column: whom.strike(row[column], swaps, entries=column in self.records) for column in self.blanks}
        return {column: self._cut(column, value) for column, value in struck.items()}

    def _cut(self, column: str, value: Any) -> Any:
        """What stands in for them may be longer than what it replaces."""
        longest = getattr(self.model._meta.get_field(column), "max_length", None)
        return value[:longest] if isinstance(value, str) else value


class Catalogue(NamedTuple):
    """Every table of the install. The packages above this one add their own."""

    places: tuple[Place, ...]
    apart: tuple[type[Model], ...]  # erased by code of their own
    free: tuple[type[Model], ...]  # of personal values
    forget: Callable[[Tenant, Whom], None] = lambda tenant, whom: None  # what is kept outside those places
