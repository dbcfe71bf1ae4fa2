"""CPU time and memory by process, and the percentiles that the benchmarks print."""

from collections import Counter
from contextlib import contextmanager, suppress

import psutil


def family(pid):
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def cpu_s(groups):
    """`groups` has the processes under each name. A child that has ended counts with its parent."""
    used = Counter()
    for name, processes in groups.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                used[name] += sum(process.cpu_times()[:4])
    return used


def memory_mb(groups):
    """Proportional set size, so that a page which processes share counts once."""
    held = Counter()
    for name, processes in groups.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                held[name] += process.memory_full_info().pss / 1e6
    return held


@contextmanager
def frozen(processes):
    try:
        for process in processes:
            process.suspend()
        yield
    finally:
        for process in processes:
            process.resume()


def percentiles_ms(seconds, *shares):
    ordered = sorted(seconds)
    return [1_000 * ordered[min(len(ordered) * share // 100, len(ordered) - 1)] for share in shares]


def spread(seconds):
    return "p50 {:.0f} ms, p95 {:.0f} ms, p99 {:.0f} ms".format(*percentiles_ms(seconds, 50, 95, 99))


def itemized(amounts, digits):
    parts = ", ".join(f"{name} {amount:.{digits}f}" for name, amount in amounts.items())
    return f"{sum(amounts.values()):.{digits}f} ({parts})"
