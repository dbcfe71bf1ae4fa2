"""Fetches what was read, by its content address."""

from collections.abc import Iterable, Mapping
from typing import Any

from decisions.models import Snapshot

Sources = Mapping[str, Mapping[str, Any]]


class Snapshots:
    """The snapshots behind several sets of sources, in one query."""

    def __init__(self, source_sets: Iterable[Sources]) -> None:
        hashes = {source["hash"] for sources in source_sets for source in sources.values()}
        self.by_hash: dict[str, Any] = dict(Snapshot.objects.filter(hash__in=hashes).values_list("hash", "value"))

    def records(self, sources: Sources) -> dict[str, Any]:
        return {name: self.by_hash[source["hash"]] for name, source in sources.items()}
