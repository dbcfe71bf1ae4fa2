"""A refusal that costs much is a way to bring a server down. These caps are far above what any should take."""

import resource
import signal
from contextlib import contextmanager

import psutil
import pytest

MEMORY_BYTES = 200 * 2**20


@contextmanager
def capped(cpu_s=3):
    """Only processor time counts, so a busy machine fails nothing. Past the cap on memory, allocating raises."""
    memory = resource.getrlimit(resource.RLIMIT_AS)
    handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail(f"It took over {cpu_s} s of processor time."))
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MEMORY_BYTES, memory[1]))
    signal.setitimer(signal.ITIMER_PROF, cpu_s)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, memory)
        signal.signal(signal.SIGPROF, handler)
