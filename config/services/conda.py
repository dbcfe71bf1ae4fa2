"""Installs a server program from conda-forge into the cache folder that all homes share."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from config.console import progress
from config.errors import SetupError
from config.home import is_root, make_folder
from config.services.supervisor import python_module


def cache_folder() -> Path:
    if is_root():
        # Postgres runs as `nobody`, who can't enter /root.
        return Path("/var/cache/sayso")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sayso"


def installed(package: str, major: int, *, by_hand: str) -> Path:
    """The folder with the package's programs, downloaded on first use. `by_hand` is the advice on failure."""
    prefix = cache_folder() / f"{package}-{major}"
    try:
        make_folder(prefix.parent, 0o755)
        with prefix.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # The programs have their path built in, so a folder that was moved is installed again.
            marker = prefix / "installed-at"
            if not marker.exists() or marker.read_text(encoding="utf-8") != str(prefix):
                progress(f"Downloading {package} {major} from conda-forge into {prefix.parent} (once)…")
                _install_in_child(f"{package} {major}.*", prefix, lock.fileno())
                marker.write_text(str(prefix), encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Sayso can't write to {prefix.parent} ({error.strerror}); {by_hand}.") from error
    except subprocess.CalledProcessError as error:
        log = prefix.with_suffix(".log")
        raise SetupError(f"Downloading {package} failed (see {log}); {by_hand}.") from error
    return prefix / "bin"


def _install_in_child(spec: str, prefix: Path, lock: int) -> None:
    downloads = prefix.with_suffix(".downloads")
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        with prefix.with_suffix(".log").open("w") as log:
            command = python_module(__name__, spec, str(prefix), str(downloads))
            subprocess.run(command, stdout=log, stderr=log, umask=0o022, pass_fds=[lock], check=True)
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


async def _install(spec: str, prefix: Path, downloads: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    # py-rattler sometimes crashes while the interpreter shuts down, after a good install.
    os._exit(0)
