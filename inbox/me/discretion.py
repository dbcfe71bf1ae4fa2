"""Hides other people in what one person is shown of a decision."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from uuid import UUID

from org.models import Person
from policy.masks import Mask
from policy.sensitive import details_in

SOMEONE_ELSE = "[someone else]"
_WORD = re.compile(r"[^\W\d_]{2,}")
_SEVERAL = re.compile(rf"{re.escape(SOMEONE_ELSE)}(?:[ '’-]{re.escape(SOMEONE_ELSE)})+")


class Discretion(Mask):
    """Hides colleagues' names and every address but the person's own, as well as what any mask hides."""

    def __init__(self, person: Person, globs: Sequence[str] = ()) -> None:
        super().__init__(globs)
        self._email, self._own_names = person.email, _names_in(person.name)
        self._names = _names(person.tenant_id, person.tenant.stamp)

    def text(self, text: str) -> str:
        return _SEVERAL.sub(SOMEONE_ELSE, _WORD.sub(self._unless_a_name, super().text(text)))

    def own_part(self, params: dict[str, Any], *, is_anothers: bool) -> dict[str, Any]:
        """Without the rows that are about others. Of someone else's decision, only the rows that name the person."""
        kept = {name: self._pruned(part) for name, part in params.items() if not self._is_anothers(part)}
        if not is_anothers:
            return kept
        own = {
            name: [row for row in part if self._is_own(row)] if isinstance(part, list) else part
            for name, part in kept.items()
        }
        return {name: part for name, part in own.items() if self._is_own(part)}

    def _pruned(self, value: Any) -> Any:
        if isinstance(value, dict):
            kept = {name: part for name, part in value.items() if not self._is_anothers({name: None})}
            return {name: self._pruned(part) for name, part in kept.items() if not self._is_anothers(part)}
        if isinstance(value, list):
            return [self._pruned(part) for part in value if not self._is_anothers(part)]
        return value

    def _is_own(self, value: Any) -> bool:
        return self._email in _addresses_in(value)

    def _is_anothers(self, value: Any) -> bool:
        return isinstance(value, dict) and bool(_addresses_in(value)) and not self._is_own(value)

    def _unless_a_name(self, word: re.Match[str]) -> str:
        folded = word[0].casefold()
        is_a_name = not word[0].islower() and folded in self._names and folded not in self._own_names
        return SOMEONE_ELSE if is_a_name else word[0]

    def _in_place_of(self, detail: str) -> str:
        if detail.lower() == self._email:
            return detail
        return SOMEONE_ELSE if "@" in detail else super()._in_place_of(detail)


def _addresses_in(value: Any) -> set[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return set().union(*map(_addresses_in, value))
    found = details_in(value) if isinstance(value, str) else ()
    return {detail.text.lower() for detail in found if detail.kind == "email"}


def _names_in(name: str) -> set[str]:
    return set(_WORD.findall(name.casefold()))


@lru_cache(maxsize=64)
def _names(tenant_id: UUID, stamp: UUID) -> frozenset[str]:
    return frozenset(_names_in(" ".join(Person.objects.filter(tenant=tenant_id).values_list("name", flat=True))))
