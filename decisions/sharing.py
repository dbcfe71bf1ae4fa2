"""Requests that arrive while a like one is being committed share the next transaction. One alone waits for nothing."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Generic, NoReturn, TypeVar

from django.db import InterfaceError, OperationalError, connection

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class _Waiting(Generic[Item, Result]):
    item: Item
    orders: SimpleQueue[Callable[[], Result]] = field(default_factory=SimpleQueue)  # run on its own thread


class Shared(Generic[Item, Result]):
    """`work` is one transaction, with a result for each item. If it raises, each item gets a transaction of its own."""

    def __init__(self, work: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._lines: dict[Hashable, list[_Waiting[Item, Result]]] = {}

    def __call__(self, likeness: Hashable, item: Item) -> Result:
        if connection.in_atomic_block:  # it must commit with its caller
            return self._alone(item)
        mine: _Waiting[Item, Result] = _Waiting(item)
        with self._lock:
            if is_first := likeness not in self._lines:
                self._lines[likeness] = []
            else:
                self._lines[likeness].append(mine)
        return self._lead(likeness, [mine]) if is_first else mine.orders.get()()

    def _alone(self, item: Item) -> Result:
        return self._work([item])[0]

    def _lead(self, likeness: Hashable, group: list[_Waiting[Item, Result]]) -> Result:
        orders: list[Callable[[], Result]] = [partial(self._alone, each.item) for each in group]
        try:
            orders = [partial(_given, result) for result in self._work([each.item for each in group])]
        except (OperationalError, InterfaceError) as error:  # it may have committed, so it is not tried again
            orders = [partial(_raise, error)] * len(group)
        except Exception:
            if len(group) == 1:
                raise
        finally:
            self._hand_on(likeness)
            for each, order in zip(group[1:], orders[1:], strict=True):
                each.orders.put(order)
        return orders[0]()

    def _hand_on(self, likeness: Hashable) -> None:
        with self._lock:
            if following := self._lines.pop(likeness):
                self._lines[likeness] = []
                following[0].orders.put(partial(self._lead, likeness, following))


def _given(result: Result) -> Result:
    return result


def _raise(error: Exception) -> NoReturn:
    raise error
