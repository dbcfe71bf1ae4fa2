"""Fetches what was read, by its content address."""

from collections.abc import Iterable, Mapping
from typing import Any

from decisions.models import Snapshot
from org.compiled import Compiled, among

Sources = Mapping[str, Mapping[str, Any]]
_stored = Compiled(lambda: Snapshot.objects.filter(among("hash", "hashes")).values_list("hash", "value"))


class Snapshots:
    """The snapshots behind several sets of sources, in one query."""

    def __init__(self, source_sets: Iterable[Sources], at_hand: Mapping[str, Any] = {}) -> None:
        hashes = {source["hash"] for sources in source_sets for source in sources.values()}
        self.by_hash: dict[str, Any] = {each: at_hand[each] for each in hashes if each in at_hand}
        if others := hashes - self.by_hash.keys():
            self.by_hash.update(_stored(hashes=others))

    def records(self, sources: Sources) -> dict[str, Any]:
        return {name: self.by_hash[source["hash"]] for name, source in sources.items()}
