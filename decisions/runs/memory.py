"""What a run has stored, as its expressions see it. Nothing here touches the network."""

from collections import Counter
from functools import cached_property
from typing import Any

from django.db.models import Count

from decisions.grounds import LIST_PATH_ENDS
from decisions.models import Run
from decisions.snapshots import Snapshots
from policy import store
from policy.routines import observing
from policy.routines.definitions import Routine
from policy.routines.language import Values
from policy.routines.observing import Unread
from policy.rulebook import Rulebook


class Memory:
    def __init__(self, run: Run) -> None:
        self._run = run

    @cached_property
    def book(self) -> Rulebook:
        """As it was pinned."""
        return store.rulebook(self._run.tenant_id, self._run.revision)

    @property
    def routine(self) -> Routine:
        return self.book.routines[self._run.agent.name]

    def count(self, name: str) -> int:
        return self._counts[name]

    def records(self, name: str) -> list[Any]:
        return _values(list(self._run.reads.filter(name=name).order_by("place").values_list("hash", flat=True)))

    def fact_lists(self, **matching: str) -> list[Any]:
        """What it has read of the facts about people."""
        if not any(LIST_PATH_ENDS in (read.path or "") for read in self.routine.reads.values()):
            return []
        reads = self._run.reads.filter(path__endswith=LIST_PATH_ENDS, **matching)
        return _values(list(reads.values_list("hash", flat=True)))

    def unfold(self) -> Values | Unread:
        run = self._run
        values = {"trigger": run.trigger, "agent": run.agent.name, "now": run.started_at}
        values |= {"timezone": self.book.timezone, "run": {"id": str(run.id), **run.pins}, **_values([run.roster])[0]}
        return observing.unfold(self.routine, values, self)

    @cached_property
    def values(self) -> Values:
        """Once every read is made."""
        values = self.unfold()
        assert not isinstance(values, Unread)
        return values

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(dict(self._run.reads.values_list("name").annotate(Count("id"))))


def _values(hashes: list[str]) -> list[Any]:
    sources = {str(place): {"hash": each} for place, each in enumerate(hashes)}
    return list(Snapshots([sources]).records(sources).values())
