"""Narrows a queue to what a person's filters match."""

from contextlib import suppress
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from inbox import findable
from inbox.queues.place import Place
from policy.rulebook import Rulebook

MOST_WORDS = 10


class Filter(NamedTuple):
    name: str
    chosen: str
    choices: dict[str, str]


def filters_for(book: Rulebook, place: Place) -> list[Filter]:
    actions = {name: action.definition.title for name, action in book.actions.items()}
    titles = list(actions.values())
    labels = {name: title if titles.count(title) == 1 else f"{title} ({name})" for name, title in actions.items()}
    return [
        Filter("action", place.action, dict(sorted(labels.items(), key=lambda each: each[1]))),
        Filter("agent", place.agent, {name: name for name in sorted(book.charters)}),
    ]


def matching(book: Rulebook, place: Place) -> Q:
    exact = {column: value for column, value in (("action", place.action), ("agent__name", place.agent)) if value}
    return Q(*(_mentions(book, word) for word in place.q.split()[:MOST_WORDS]), **exact)


def _mentions(book: Rulebook, word: str) -> Q:
    named = [
        name for name, each in book.actions.items() if word.casefold() in f"{name} {each.definition.title}".casefold()
    ]
    found = Q(action__in=named) | findable.shown(book, word)
    with suppress(ValueError):
        found |= Q(id=UUID(word))
    return found
