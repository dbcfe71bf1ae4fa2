"""Who is reading what. A mark is a courtesy that locks nothing, so the inbox works on without Redis."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from uuid import UUID, uuid4

from django.core.cache import cache
from redis import RedisError

from org.models import Person

LASTS_S = 120


def start(person: Person, decision_ids: Collection[UUID]) -> None:
    """These are now on the person's screen, in place of whatever was. The first reader keeps a mark."""
    shelf, keys = f"reader:{person.id}", [_key(each) for each in decision_ids]
    with suppress(RedisError):
        marks = cache.get_many([*cache.get(shelf, ()), *keys])
        own = {key for key, (reader_id, _) in marks.items() if reader_id == str(person.id)}
        free = {key: (str(person.id), person.name) for key in keys if key in own or key not in marks}
        cache.delete_many(own - free.keys())
        cache.set_many({**free, shelf: keys}, LASTS_S)
        if own != free.keys():
            cache.set(_version_key(person), uuid4().hex, LASTS_S)


def renew(person: Person, decision_id: UUID) -> None:
    with suppress(RedisError):
        mark = cache.get(_key(decision_id))
        if mark is None or mark[0] == str(person.id):
            cache.set(_key(decision_id), (str(person.id), person.name), LASTS_S)
            cache.touch(f"reader:{person.id}", LASTS_S)


def by_colleagues(person: Person, decision_ids: Iterable[UUID]) -> dict[UUID, str]:
    """The reader's name, for each that someone else is reading."""
    ids = {_key(each): each for each in decision_ids}
    with suppress(RedisError):
        return {ids[key]: name for key, (reader_id, name) in cache.get_many(ids).items() if reader_id != str(person.id)}
    return {}


def version(person: Person) -> str:
    """Changes when someone in their tenant turns to another packet."""
    with suppress(RedisError):
        return cache.get(_version_key(person), "")
    return ""


def _key(decision_id: UUID) -> str:
    return f"reading:{decision_id}"


def _version_key(person: Person) -> str:
    return f"readers:{person.tenant_id}"
