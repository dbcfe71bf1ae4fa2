"""The Postgres cluster in a home."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

import psycopg

from config import keys
from config.console import progress
from config.errors import SetupError
from config.home import Home, is_root, make_folder, write_private
from config.services import postgres_programs
from config.services.ports import LOOPBACK, free_port
from config.services.postgres_programs import service_account
from config.services.supervisor import Child, Supervisor

USER = DATABASE = "sayso"
SETTINGS = [f"listen_addresses={LOOPBACK}", "unix_socket_directories=", "max_connections=200"]
# Or its log would quote each statement that failed, and the row that it was about.
SETTINGS += ["log_min_error_statement=panic", "log_error_verbosity=terse"]
# Compiling a query that the planner overestimates takes far longer than running it.
SETTINGS += ["jit=off"]


def start(home: Home, supervisor: Supervisor, extra_settings: Sequence[str] = ()) -> str:
    """Start the home's cluster, creating it on first use, and return its URL.

    The caller holds the home's services lock, or has the home to itself.
    """
    _require_reachable(home)
    password = keys.kept(home.keys / "postgres-password", secrets.token_hex)
    version = home.cluster / "PG_VERSION"
    programs = postgres_programs.find(int(version.read_text(encoding="utf-8")) if version.exists() else None)
    if not version.exists():
        _create_cluster(home, programs, password)
    _remove_stale_pid_file(home.cluster)

    port = free_port()
    options = [f"--{setting}" for setting in [*SETTINGS, *extra_settings, f"port={port}"]]
    child = Child(
        "Postgres",
        [programs / "postgres", "-D", home.cluster, *options],
        # SIGTERM would wait for every client to leave.
        stop_signal=signal.SIGINT,
        grace_s=20,
        log=home.logs / "postgres.log",
        popen_options=service_account(),
    )
    supervisor.start(child)
    server = f"postgres://{USER}:{password}@{LOOPBACK}:{port}"
    supervisor.wait_until(lambda: _has_database(server), child)
    return f"{server}/{DATABASE}"


def _require_reachable(home: Home) -> None:
    if is_root() and subprocess.run(["test", "-x", home.path], **service_account()).returncode:
        raise SetupError(
            f"Postgres runs as `nobody`, who can't enter {home.path}; "
            "choose a SAYSO_HOME such as /var/lib/sayso, or run Sayso as an ordinary user."
        )


def _create_cluster(home: Home, programs: Path, password: str) -> None:
    progress(f"Creating a database in {home.path}…")
    # Built under another name, so that an interrupted initdb is never taken for a cluster.
    draft, password_file = home.cluster.with_suffix(".new"), home.cluster.with_suffix(".password")
    shutil.rmtree(draft, ignore_errors=True)
    make_folder(draft, 0o700)
    write_private(password_file, password)
    account = service_account()
    if is_root():
        for path in (draft, password_file):
            os.chown(path, account["user"], account["group"])
    command = [str(programs / "initdb"), f"--pgdata={draft}", f"--username={USER}"]
    command += [f"--pwfile={password_file}", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
    command += ["--locale-provider=icu", "--icu-locale=und"]
    log_path = home.logs / "postgres.log"
    try:
        with log_path.open("ab") as log:
            subprocess.run(command, stdout=log, stderr=log, check=True, **account)
    except subprocess.CalledProcessError as error:
        raise SetupError(f"Postgres couldn't create its cluster; see {log_path}.") from error
    finally:
        password_file.unlink()
    draft.rename(home.cluster)


def _remove_stale_pid_file(cluster: Path) -> None:
    """After a crash the recorded pid may be a zombie's or a stranger's, and Postgres would refuse to start.

    The services lock proves that no Postgres of ours is alive. One started by hand shows by its port.
    """
    pid_file = cluster / "postmaster.pid"
    if not pid_file.exists():
        return
    match pid_file.read_text(encoding="utf-8").splitlines():
        case [_pid, _folder, _started, port, *_]:
            with socket.socket() as probe:
                if probe.connect_ex((LOOPBACK, int(port))) == 0:
                    return
    pid_file.unlink()


def _has_database(server: str) -> bool:
    try:
        with psycopg.connect(f"{server}/postgres", autocommit=True, connect_timeout=5) as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [DATABASE]).fetchone():
                connection.execute(f"CREATE DATABASE {DATABASE}")
    except psycopg.OperationalError:
        return False
    return True
