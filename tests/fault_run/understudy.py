"""For the short form. Most of a worker's start is importing, so one that is killed is replaced by a fork."""

import os
import signal
import sys

WANTED = "FAULT_RUN_UNDERSTUDY"


def stand_by():
    """In a process of Sayso's."""
    if os.environ.get(WANTED) and "config.roles" in sys.orig_argv:
        from celery import Celery

        work = Celery.worker_main

        def work_in_a_fork(*arguments):
            while child := os.fork():
                signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
                if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
                    os._exit(abs(status))
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
            work(*arguments)

        Celery.worker_main = work_in_a_fork
