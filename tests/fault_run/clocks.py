"""Sets the clock of one worker wrong. The machine's own is left alone."""

import os
import threading
import time
from pathlib import Path

import time_machine

FILE = "FAULT_RUN_CLOCK"


def set_ahead(file, seconds):
    draft = file.with_suffix(".draft")
    draft.write_text(str(seconds))
    draft.rename(file)


def follow():
    """In a process of Sayso's."""
    if file := os.environ.get(FILE):
        ahead_s = int(Path(file).read_text())
        clock = time_machine.travel(time.time() + ahead_s).start()
        time.time()  # it ticks from the first look
        threading.Thread(target=_keep_following, args=[Path(file), clock, ahead_s], daemon=True).start()


def _keep_following(file, clock, ahead_s):
    while True:
        time.sleep(0.2)
        if (wanted_s := int(file.read_text())) != ahead_s:
            clock.shift(wanted_s - ahead_s)
            ahead_s = wanted_s
