"""Finds Postgres programs that the account which runs them can use."""

import os
import pwd
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from config.home import is_root
from config.services import conda

OLDEST_MAJOR = 15
DOWNLOADED_MAJOR = 18


def service_account() -> dict[str, Any]:
    """`Popen` options for Postgres's programs. They refuse root, so root runs them as `nobody`."""
    # They need none of Sayso's keys, and a stray PGDATA or locale would only mislead them.
    options: dict[str, Any] = {"cwd": "/", "env": {"PATH": os.defpath, "LC_ALL": "C"}}
    if is_root():
        nobody = pwd.getpwnam("nobody")
        options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    return options


def find(major: int | None) -> Path:
    """The folder of programs for a cluster of this major version, or for a new cluster."""
    for programs in _folders_with("initdb"):
        found = _major_of(programs / "postgres", **service_account())
        if found == major or (major is None and found >= OLDEST_MAJOR):
            return programs
    return _downloaded(major or DOWNLOADED_MAJOR)


@cache
def find_clients(major: int) -> Path:
    """Of exactly this version: an older `pg_dump` refuses the server, and a newer one writes what it can't read."""
    # Debian's /usr/bin has only links to a script that picks a version.
    folders = (each for each in _folders_with("pg_dump") if (each / "psql").exists())
    return next((each for each in folders if _major_of(each / "pg_dump") == major), None) or _downloaded(major)


def _folders_with(program: str) -> Iterator[Path]:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in [*map(Path, os.get_exec_path()), *debian]:
        if os.access(folder / program, os.X_OK):
            yield (folder / program).resolve().parent


def _downloaded(major: int) -> Path:
    return conda.installed(
        "postgresql",
        major,
        by_hand=f"install Postgres with `apt install postgresql` or `brew install postgresql@{major}`",
    )


def _major_of(program: Path, **account: Any) -> int:
    """0 when the account can't run it, as with the server of a client-only package."""
    try:
        version = subprocess.run([program, "-V"], capture_output=True, text=True, **account).stdout
    except OSError:
        return 0
    match = re.search(r"\(PostgreSQL\) (\d+)", version)
    return int(match[1]) if match else 0
