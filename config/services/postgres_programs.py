"""Finds Postgres programs that the account which runs them can use."""

import os
import pwd
import re
import subprocess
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
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in [*map(Path, os.get_exec_path()), *debian]:
        if not os.access(folder / "initdb", os.X_OK):
            continue
        programs = (folder / "initdb").resolve().parent
        found = _major_of(programs)
        if found == major or (major is None and found >= OLDEST_MAJOR):
            return programs
    major = major or DOWNLOADED_MAJOR
    return conda.installed(
        "postgresql",
        major,
        by_hand=f"install Postgres with `apt install postgresql` or `brew install postgresql@{major}`",
    )


def _major_of(programs: Path) -> int:
    """0 when the service account can't run the server, as with a client-only package."""
    try:
        version = subprocess.run(
            [programs / "postgres", "-V"], capture_output=True, text=True, **service_account()
        ).stdout
    except OSError:
        return 0
    match = re.search(r"\(PostgreSQL\) (\d+)", version)
    return int(match[1]) if match else 0
