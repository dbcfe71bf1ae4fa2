"""Stops a supervisor's children when the supervisor dies without doing so, as after `kill -9`.

Each line of standard input is the whole list of children, as `[pid, signal]` pairs in the order to stop
them. The pipe closes however the supervisor ends, and the last list is then stopped.
"""

import json
import os
import signal
import sys
import time
from contextlib import suppress

GRACE_S = 3


def stop(pid: int, stop_signal: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, stop_signal)
        deadline = time.monotonic() + GRACE_S
        while time.monotonic() < deadline:
            os.kill(pid, 0)
            time.sleep(0.05)
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def main() -> None:
    # A service manager may signal every process at once, and this one must be the last to go.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    children = []
    for line in sys.stdin:
        children = json.loads(line)
    for pid, stop_signal in children:
        stop(pid, stop_signal)


if __name__ == "__main__":
    main()
