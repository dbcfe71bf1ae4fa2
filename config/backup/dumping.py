"""Runs Postgres's own programs, of the server's major version, against the install's database."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.db import connection
from psycopg.conninfo import make_conninfo

from config.errors import SetupError
from config.services import postgres_programs

# Another server has other roles, and may not let this one comment on its extensions.
PORTABLE = ("--no-owner", "--no-acl", "--no-comments", "--no-tablespaces")


def server_major() -> int:
    return connection.pg_version // 10_000  # type: ignore[attr-defined]


def dump(to: IO[bytes]) -> None:
    """One snapshot, so Sayso may go on running."""
    with _running("pg_dump", "--format=custom", *PORTABLE, *_database(), stdout=subprocess.PIPE) as program:
        assert program.stdout
        shutil.copyfileobj(program.stdout, to)


def load(dumped: IO[bytes], *, then: str) -> None:
    """In one transaction with the SQL in `then`. If anything dies half way, the COMMIT is never sent."""
    options = ("--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse", *_database())
    with _running("psql", *options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as psql:
        assert psql.stdin
        psql.stdin.write(b"BEGIN;\n")
        psql.stdin.flush()
        with _running("pg_restore", "--file=-", *PORTABLE, stdin=subprocess.PIPE, stdout=psql.stdin) as script:
            assert script.stdin
            shutil.copyfileobj(dumped, script.stdin)
        psql.stdin.write(f"RESET search_path;\n{then};\nCOMMIT;\n".encode())


def _database() -> list[str]:
    given = connection.settings_dict
    named = {"dbname": given["NAME"], "user": given["USER"], "host": given["HOST"], "port": given["PORT"]}
    options = {name: value for name, value in given["OPTIONS"].items() if name not in ("prepare_threshold", "password")}
    return [
        "--no-password",
        "--dbname",
        make_conninfo(**{name: each for name, each in named.items() if each} | options),
    ]


@contextmanager
def _running(name: str, *arguments: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    # Not on the command line, which anyone can read.
    password = connection.settings_dict["PASSWORD"] or connection.settings_dict["OPTIONS"].get("password")
    environment = os.environ | ({"PGPASSWORD": password} if password else {})
    command = [str(postgres_programs.find_clients(server_major()) / name), *arguments]
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        program: subprocess.Popen[bytes] = subprocess.Popen(command, env=environment, stderr=complaints, **pipes)
        # When one end of a pipe fails, so does the other. The outer program's complaint is the cause.
        try:
            with suppress(BrokenPipeError), program:
                yield program
        except SetupError:
            if not program.wait():
                raise
        if program.wait():
            complaints.seek(0)
            raise SetupError(f"{name} failed, and nothing was changed. {complaints.read(1_000).strip()}")
