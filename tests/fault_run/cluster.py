"""Two `sayso web`, three `sayso worker` and two `sayso scheduler`, on a Postgres and a Redis that are not theirs."""

import os
import signal
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg
import redis

from config.home import Home
from config.keys import KEYS
from config.services import postgres, valkey
from config.services.ports import free_port
from config.services.supervisor import Child, Supervisor, python_module
from tests.fault_run import clocks, sabotage, traps, understudy
from tests.support.install import CHECKOUT, SAYSO, until

INSIDE = Path(__file__).parent / "inside"
SKEWED, SKEW_S = "worker-3", 8  # always, and within what the manual allows
# Granian's words as a serving process dies, and as it gives up on one that dies twice in 5.5 seconds.
SERVER_DIED, GAVE_UP = "Unexpected exit from worker", "Worker crash loop detected"


class Cluster:
    """Whatever dies is started again, as a service manager would."""

    def __init__(self, folder, *, is_short, without):
        self.folder, self._is_short, self._without = folder, is_short, without
        self.home = Home(folder / "services")
        self.traps, self.clock = folder / "traps", folder / "clock"
        self.ports = [free_port(), free_port()]
        self.roles = {}
        self.crashes = []  # exits that the run did not ask for
        self._is_kept = threading.Event()
        self._turn = threading.Lock()

    def __enter__(self):
        self.home.create()
        self.traps.mkdir()
        clocks.set_ahead(self.clock, SKEW_S)
        with ExitStack() as stack:
            self._services = stack.enter_context(Supervisor())
            self.environment = {name: generate() for name, (_, generate) in KEYS.items()} | {
                "DATABASE_URL": postgres.start(self.home, self._services),
                "REDIS_URL": valkey.start(self.home, self._services),
                "DJANGO_SETTINGS_MODULE": "config.settings",
                "SAYSO_HOME": str(self.folder / "no-home"),
                "SAYSO_PRIVATE_HOSTS": "127.0.0.1",
                "SAYSO_API_RATE": str(10**9),  # one agent stands for many
            }
            self.redis = redis.Redis.from_url(self.environment["REDIS_URL"])
            self._supervisor = stack.enter_context(Supervisor())
            stack.callback(self.let_die)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        for child in self.roles.values():
            self.kill(child)
        self._stack.close()

    def start_roles(self):
        """All at once. The short form leaves out what `sayso` does before it becomes a role, which is to migrate."""
        sayso, before_port = (python_module("config.roles"), "127.0.0.1") if self._is_short else (SAYSO, "--port")
        commands = {f"web-{n}": ["web", before_port, str(port)] for n, port in enumerate(self.ports, 1)}
        commands |= {f"worker-{n}": ["worker"] for n in (1, 2, 3)} | {f"scheduler-{n}": ["scheduler"] for n in (1, 2)}
        for name, command in commands.items():
            options = {"env": self._environment_of(name, role=command[0]), "cwd": self.folder}
            self.roles[name] = Child(name, [*sayso, *command], log=self.folder / f"{name}.log", popen_options=options)
            self._supervisor.start(self.roles[name])
        self._is_kept.set()

    def _environment_of(self, name, role):
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("SAYSO_", "DJANGO_"))}
        environment |= self.environment | {"PYTHONPATH": f"{INSIDE}{os.pathsep}{CHECKOUT}"}
        environment |= {traps.FOLDER: str(self.traps), traps.ROLE: role}
        if name == SKEWED:
            environment[clocks.FILE] = str(self.clock)
        if role == "worker":
            environment |= {sabotage.GUARD: self._without or "", understudy.WANTED: "yes" if self._is_short else ""}
        return environment

    def of_role(self, role):
        return [child for name, child in self.roles.items() if name.startswith(role)]

    def revive(self):
        with self._turn:
            if not self._is_kept.is_set():
                return
            for child in self.roles.values():
                child.exits_at.clear()  # the supervisor would give up on one that dies this often
                if child.process.poll() not in (None, 0, -signal.SIGKILL, -signal.SIGTERM):
                    last_words = child.log.read_text().rstrip().rpartition("\n")[2]
                    # It started while a service was down, or its deaths are judged by `web_crashes`.
                    if "Sayso can't" not in last_words and GAVE_UP not in last_words:
                        self.crashes.append(f"{child.name} exited with status {child.process.returncode}: {last_words}")
            self._supervisor.restart_dead()

    def web_crashes(self, killed):
        """`sayso web` replaces a serving process that dies, so only its log shows one that the run did not kill."""
        died = sum(child.log.read_text().count(SERVER_DIED) for child in self.of_role("web"))
        return [f"{died} serving processes died, and the run killed {killed}."] if died > killed else []

    def let_die(self):
        with self._turn:
            self._is_kept.clear()

    def kill(self, child):
        """With all that it started, as when its machine fails."""
        with self._turn, suppress(ProcessLookupError):
            if child.process.poll() is None:
                os.killpg(child.process.pid, signal.SIGKILL)

    def crash_postgres(self):
        """With no checkpoint, so that it comes back by replaying its log."""
        postmaster = psutil.Process(int((self.home.cluster / "postmaster.pid").read_text().split()[0]))
        postmaster.send_signal(signal.SIGQUIT)
        self._restart(postmaster)
        until(self._postgres_answers, seconds=120)

    def crash_redis(self):
        server = psutil.Process(self.redis.info()["process_id"])
        server.kill()
        self._restart(server)
        until(self._redis_answers)

    def _restart(self, dying):
        until(lambda: self._services.restart_dead() or not dying.is_running())

    def _postgres_answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.environment["DATABASE_URL"]):
            return True

    def _redis_answers(self):
        with suppress(redis.RedisError):
            return self.redis.ping()
