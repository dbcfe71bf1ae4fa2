#!/usr/bin/env python3
"""Runs Sayso from a checkout. It takes the same commands as `sayso`, and `test`.

It needs only the standard library and pip: it builds .venv from the lock file, then starts again inside it.
"""

import fcntl
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin/python"
LOCK = ROOT / "requirements.lock"
STAMP = ENVIRONMENT / "built-from"


def build_environment() -> None:
    with LOCK.open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two commands may start at once
        wanted = hashlib.sha256(lock.read()).hexdigest()
        if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == wanted:
            return
        print(f"Installing Sayso's libraries into {ENVIRONMENT} (once, in about a minute)…", file=sys.stderr)
        venv.create(ENVIRONMENT, symlinks=True, clear=True)
        pip = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
        # Compiling on first import is quicker, unless Python was told never to keep the result.
        compiling = "--compile" if sys.dont_write_bytecode else "--no-compile"
        command = [*pip, "install", "--quiet", compiling, "--no-deps", "-r", str(LOCK)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{done.stderr[-2000:]}\nInstalling failed. It needs pip 23 or later, and access to PyPI.")
        STAMP.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Sayso needs Python 3.11 or later.")
    try:
        if Path(sys.prefix).resolve() != ENVIRONMENT.resolve():
            build_environment()
    except OSError as error:
        sys.exit(f"Sayso can't write to {ENVIRONMENT} ({error.strerror}); use a checkout of your own.")
    # Child processes inherit this, and so find the checkout from any folder.
    os.environ["PYTHONPATH"] = str(ROOT)
    if sys.argv[1:2] == ["test"]:
        os.chdir(ROOT)
        arguments = ["tests.run", *sys.argv[2:]]
    else:
        arguments = ["config.cli", *sys.argv[1:]]
    os.execv(PYTHON, [str(PYTHON), "-P", "-m", *arguments])


if __name__ == "__main__":
    main()
