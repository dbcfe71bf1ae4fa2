"""SAYSO_HOME: the folder that holds an install's data and keys."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from config.errors import SetupError


def is_root() -> bool:
    return os.geteuid() == 0


def make_folder(path: Path, mode: int) -> None:
    """Create what is missing of `path` with exactly this mode. An existing folder keeps its own."""
    for folder in [*reversed(path.parents), path]:
        if not folder.is_dir():
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)


def write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text, encoding="utf-8")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        if named := os.environ.get("SAYSO_HOME"):
            return cls(Path(named).expanduser().resolve())
        if is_root():
            # Postgres runs as `nobody`, who can't enter /root.
            return cls(Path("/var/lib/sayso"))
        return cls(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "sayso")

    @property
    def keys(self) -> Path:
        return self.path / "keys"

    @property
    def cluster(self) -> Path:
        return self.path / "postgres"

    @property
    def services(self) -> Path:
        return self.path / "services.json"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    def create(self) -> None:
        try:
            make_folder(self.path, 0o711 if is_root() else 0o700)
            tempfile.TemporaryFile(dir=self.path).close()
            make_folder(self.keys, 0o700)
            make_folder(self.logs, 0o700)
        except OSError as error:
            raise SetupError(
                f"Sayso can't write to {self.path} ({error.strerror}); set SAYSO_HOME to a folder of your own."
            ) from error
