"""Queries that are scoped to a person, built once for as long as what that person may see stays the same."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet

from decisions.absence import covered_by
from org.compiled import Compiled, counted
from org.models import Person

Row = TypeVar("Row")


class ForViewer(Generic[Row]):
    """`build` may depend on the person, their tenant's set-up and a `kind` out of few. The rest must be `Given`."""

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self._build = build

    def __call__(self, person: Person, *kind: Hashable, **values: Any) -> list[Row]:
        standing = (
            person.tenant.stamp,
            person.active,
            person.email,
            *person.roles,
            "|",
            *person.groups,
            *covered_by(person),
        )
        return _compiled(self._build, person, kind, standing)(**values)


def counter(rows: Callable[[Person], QuerySet[Any, Any]]) -> Callable[[Person], int]:
    query = ForViewer(lambda person: counted(rows(person)))
    return lambda person: sum(number for (number,) in query(person))  # no row, if the ORM knows that none can match


@lru_cache(maxsize=2_048)
def _compiled(build: Callable[..., QuerySet[Any, Any]], person: Person, kind: Any, standing: Hashable) -> Compiled[Any]:
    return Compiled(lambda: build(person, *kind))
