"""Keeps a person's latest upload between its preview and its saving. Losing one costs only another upload."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from django.core.cache import cache
from pydantic import TypeAdapter
from redis import RedisError

from inbox.admin.people_csv.sheet import Sheet
from org.models import Person

KEPT_S = 3_600


@dataclass(frozen=True)
class Upload:
    name: str
    sheet: Sheet | None  # None once it is imported
    id: UUID = field(default_factory=uuid4)


_STORED = TypeAdapter(Upload)


def keep(person: Person, upload: Upload) -> bool:
    """False while Redis is away."""
    try:
        cache.set(_key(person), _STORED.dump_python(upload, mode="json"), KEPT_S)
    except RedisError:
        return False
    return True


def find(person: Person, upload_id: UUID) -> Upload | None:
    try:
        stored = cache.get(_key(person))
    except RedisError:
        return None
    return _STORED.validate_python(stored) if stored and stored["id"] == str(upload_id) else None


def discard(people: Iterable[Person]) -> None:
    cache.delete_many(list(map(_key, people)))


def _key(person: Person) -> str:
    return f"people-upload:{person.id}"
