"""A trap is a file. The first process of its role to reach its fault point takes it, and is killed or paused there."""

import os
import signal
import threading
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from decisions import faults

FOLDER, ROLE = "FAULT_RUN_FOLDER", "FAULT_RUN_ROLE"
# `batch.flushed` in a batch that has sealed receipts, and so holds its tenant's chain.
HOLDING_THE_CHAIN = "chain.held"
_for_good, _thread = ExitStack(), threading.local()


class Trap:
    def __init__(self, folder, role, point, sent):
        self._path = folder / f"{role}.{point}"
        draft = folder / "draft"
        draft.write_text(sent.name)
        draft.rename(self._path)

    def victim(self):
        """The id of the process that took it, once."""
        for taken in self._path.parent.glob(f"{self._path.name}.*"):
            pid = int(taken.suffix[1:])
            taken.rename(taken.with_name("spent"))
            return pid
        return None


def listen():
    """In a process of Sayso's."""
    for point in faults.POINTS:
        _for_good.enter_context(faults.armed(point, partial(_reach, point)))


def _reach(point):
    before, _thread.point = getattr(_thread, "point", None), point
    _spring(point)
    if (before, point) == ("record.sealing", "batch.flushed"):
        _spring(HOLDING_THE_CHAIN)


def _spring(point):
    trap = Path(os.environ[FOLDER], f"{os.environ[ROLE]}.{point}")
    try:
        sent = signal.Signals[trap.read_text()]
        trap.rename(f"{trap}.{os.getpid()}")
    except FileNotFoundError:
        return
    signal.raise_signal(sent)  # to this very thread, so that it takes not one step more
