"""A real `sayso serve`, in a home of its own, for end-to-end tests and benchmarks."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
import urllib3

from config.services.ports import free_port
from tests.support import processes

CHECKOUT = Path(__file__).parents[2]
SAYSO = [sys.executable, "-P", "-m", "config.cli"]


def until(probe, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


class Install:
    def __init__(self, **environment):
        # Not under tmp_path, which `nobody` can't enter when root runs Postgres.
        self._folder = tempfile.TemporaryDirectory(prefix="sayso-install-")
        self.folder = Path(self._folder.name)
        self.folder.chmod(0o711)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("SAYSO_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment |= {"SAYSO_HOME": str(self.folder / "home"), "SAYSO_PRIVATE_HOSTS": "127.0.0.1"}
        self.environment |= {"PYTHONPATH": str(CHECKOUT), **environment}
        self.process = None
        self._http = urllib3.PoolManager(maxsize=32, retries=False, timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def start(self, *options):
        with (self.folder / "serve.log").open("w") as log:
            command = [*SAYSO, "serve", "--port", str(self.port), *options]
            self.process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)

        def is_up():
            assert self.process.poll() is None, self.log
            return "Sayso is running" in self.log

        until(is_up, seconds=300)
        return self

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(90)

    def kill(self):
        """`kill -9` for `serve` and all that it started."""
        processes.kill_tree(self.process.pid)
        self.process.wait()

    def health(self):
        """The status and text of /healthz, or None while nothing answers."""
        with suppress(urllib3.exceptions.HTTPError):
            reply = self._http.request("GET", f"{self.url}/healthz")
            return reply.status, reply.data.decode().strip()

    def run(self, *arguments, check=True):
        """Runs a `sayso` command."""
        command = [*SAYSO, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=120
        )
        assert not (check and done.returncode), done.stderr
        return done

    def apply(self, file):
        path = self.folder / "tenant.json"
        path.write_text(json.dumps(file))
        self.run("apply", path)

    def token(self, tenant, *holder):
        """As in `token("acme", "--agent", "bot")`."""
        return self.run("token", tenant, *holder).stdout.strip()

    def call(self, token, method, path, body=None, key=None):
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        return self._http.request(method, f"{self.url}/api/v1{path}", json=body, headers=headers)

    def decision(self, token, decision_id, state, seconds=30):
        """Waits for the decision to reach the state."""

        def probe():
            with suppress(urllib3.exceptions.HTTPError):
                found = self.call(token, "GET", f"/decisions/{decision_id}").json()
                return found if found.get("state") == state else None

        return until(probe, seconds)


@pytest.fixture(scope="session")
def install():
    """Shared by the whole run, so give each test a tenant of its own."""
    with Install() as running:
        yield running.start()
