"""A person's own part of the org model."""

from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains

from connectors.records import versions
from connectors.records.shapes import SHAPES
from inbox.display.text import humanized
from inbox.display.values import Field, plain
from org.models import Person

TITLES = {"plans": "Plan", "goals": "Goal", "growth_plans": "Growth plan", "capacity": "Capacity"}


class Record(NamedTuple):
    title: str
    values: dict[str, Any]

    @property
    def fields(self) -> list[Field]:
        return [Field(humanized(name), _in_words(value)) for name, value in self.values.items() if value]


def about(person: Person) -> list[Record]:
    found = []
    for collection, shape in SHAPES.items():
        if shape.is_personal:
            rows = [versions.latest(person.tenant_id, collection, person.email)]
        else:
            rows = list(versions.listed(person.tenant_id, collection).filter(_names(person)))
        for fields in filter(None, (row.fields for row in rows)):
            if shape.is_personal or person.email in shape.model_validate(fields).people():
                found.append(Record(TITLES[collection], _own(fields, person.email)))
    return found


def _names(person: Person) -> IContains:
    return IContains(Cast("fields", TextField()), person.email)


def _own(fields: dict[str, Any], email: str) -> dict[str, Any]:
    own = {name: value for name, value in fields.items() if name != "person"}
    if "rows" in own:
        own["rows"] = [f"{row['item']}, due {row['due']}" for row in own["rows"] if row["person"] == email]
    return own


def _in_words(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}: {plain(part)}" for name, part in value.items())
    return "\n".join(value) if isinstance(value, list) else plain(value)
