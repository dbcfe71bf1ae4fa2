"""Installs the peers, and runs their processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

HERE = Path(__file__).parent
# The best that were found on two cores.
PROCESSES = {"DBOS": 3, "LangGraph": 2}
THREADS, THREADS_WHEN_SLOW = (1, 2, 4), (32, 64, 128)
TRIAL = 300


def install():
    """Into an environment that is kept for the next run. Returns its Python."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sayso" / "peers"
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys._base_executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", "-r", HERE / "requirements.txt"], check=True)
    return python


class Peer:
    def __init__(self, name, shop):
        self.name, self._shop, self._children = name, shop, []

    def add_process(self, python, database_url):
        command = [python, "-I", HERE / "program.py", self.name.lower()]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self._children.append(child)
        self._ask([child], database_url)

    def stop(self):
        for child in self._children:
            child.kill()
            child.wait()

    def processes(self):
        return {self.name: [psutil.Process(child.pid) for child in self._children]}

    def run(self, count, *, job, lean, threads):
        """Returns the seconds until the last decision was stored, and each one's delay until its write."""
        order = {"shop_url": f"{self._shop.url}/{self.name}/{job.delay_ms}", "count": count // len(self._children)}
        started = time.monotonic()
        started_at = self._ask(self._children, order | {"threads": threads, "lean": lean, "approved": job.approved})
        return time.monotonic() - started, self._shop.settle(self.name, started_at)

    def best_threads(self, count, *, job, lean):
        """Tries each number of threads, which also warms it up."""
        choices = THREADS_WHEN_SLOW if job.delay_ms else THREADS
        trial = count if job.delay_ms else min(count, TRIAL)
        self.run(trial // 5 + len(self._children), job=job, lean=lean, threads=choices[-1])
        return min(choices, key=lambda threads: self.run(trial, job=job, lean=lean, threads=threads)[0])

    @staticmethod
    def _ask(children, message):
        for child in children:
            print(json.dumps(message), file=child.stdin)
        return {key: value for child in children for key, value in json.loads(child.stdout.readline()).items()}


@contextmanager
def running(name, python, sayso):
    """With a database of its own, on Sayso's Postgres."""
    peer = Peer(name, sayso.shop)
    sayso.sql(f"CREATE DATABASE {name.lower()}")
    try:
        for _ in range(PROCESSES[name]):
            server = os.environ["DATABASE_URL"].replace("postgres:", "postgresql:", 1).rpartition("/")[0]
            peer.add_process(python, f"{server}/{name.lower()}")
        yield peer
    finally:
        peer.stop()
