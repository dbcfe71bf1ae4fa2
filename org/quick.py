"""A base for the models that every decision makes or loads, some thirty rows in all."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple, Self

from django.db import models
from django.db.models.base import ModelState


class QuickModel(models.Model):
    """Fills an instance at once, where Django goes field by field. It sends no `pre_init` or `post_init`."""

    class Meta:
        abstract = True

    def __init__(self, *in_order: Any, **given: Any) -> None:
        blank = _blank(type(self))
        if in_order or not given.keys() <= blank.names:
            super().__init__(*in_order, **given)
            return
        values = self.__dict__ = {"_state": ModelState(), **blank.constants, **given}
        for name, make in blank.factories:
            if name not in given:
                values[name] = make()
        for name in blank.relations.intersection(given):
            setattr(self, name, values.pop(name))

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any], **_: Any) -> Self:
        row, state = cls.__new__(cls), ModelState()
        state.adding, state.db = False, db
        row.__dict__ = dict(zip(field_names, values, strict=True), _state=state)
        return row


class _Blank(NamedTuple):
    constants: dict[str, Any]
    factories: list[tuple[str, Callable[[], Any]]]
    relations: set[str]
    names: set[str]


@cache
def _blank(model: type[models.Model]) -> _Blank:
    fields = model._meta.concrete_fields
    constants = {field.attname: field.get_default() for field in fields}
    factories = [(field.attname, field.default) for field in fields if field.has_default() and callable(field.default)]
    relations = {field.name for field in fields if field.is_relation}
    return _Blank(constants, factories, relations, relations | constants.keys())
