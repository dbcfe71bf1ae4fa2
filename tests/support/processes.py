"""Looks at the processes under one that a test started."""

import os
import signal
import subprocess
from contextlib import suppress


def _living():
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(maxsplit=3) for line in table.splitlines())
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if not state.startswith("Z")}


def tree(root):
    """The command line of `root` and of everything under it, by pid, parents first."""
    living, pids = _living(), [root]
    for ancestor in pids:
        pids += [pid for pid, (parent, _) in living.items() if parent == ancestor]
    return {pid: living[pid][1] for pid in pids}


def survivors(pids):
    return set(pids) & _living().keys()


def kill_tree(root):
    """Like a power cut: all are frozen first, so that none can tidy up after another."""
    for sent in (signal.SIGSTOP, signal.SIGKILL):
        for pid in tree(root):
            with suppress(ProcessLookupError):
                os.kill(pid, sent)
