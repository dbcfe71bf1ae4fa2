"""The backup file: a zip of a manifest, the three keys and a dump in Postgres's custom format."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from pydantic import AwareDatetime, BaseModel

from config.errors import SetupError
from config.keys import KEYS

MANIFEST, DUMP = "manifest.json", "database.dump"


class Manifest(BaseModel):
    format: Literal[1] = 1
    backed_up_at: AwareDatetime
    postgres: int  # its major version
    migrations: list[str]


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.external_attr = 0o100600 << 16  # so that what is unzipped is private too
    return entry


@contextmanager
def writing(path: Path, manifest: Manifest, keys: dict[str, str]) -> Iterator[IO[bytes]]:
    """Yields where the dump goes. The file appears once it is whole and on the disk, and never replaces another."""
    if os.path.lexists(path):
        raise SetupError(f"{path} exists already, and a backup never replaces a file; choose another name.")
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.") as draft:
            with zipfile.ZipFile(draft, "w") as archive:
                archive.writestr(_entry(MANIFEST), manifest.model_dump_json(indent=1))
                for name, (file, _) in KEYS.items():
                    archive.writestr(_entry(f"keys/{file}"), keys[name])
                with archive.open(_entry(DUMP), "w", force_zip64=True) as dump:
                    yield dump
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)
    except OSError as error:
        raise SetupError(f"Sayso can't write {path} ({error.strerror}), so there is no backup.") from None


class Backup:
    """One that has been read through, and found to match its checksums."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with zipfile.ZipFile(path) as archive:
                self.manifest = Manifest.model_validate_json(archive.read(MANIFEST))
                self.keys = {name: archive.read(f"keys/{file}").decode() for name, (file, _) in KEYS.items()}
                with archive.open(DUMP) as dump:
                    while dump.read(2**20):
                        pass
        except OSError as error:
            raise SetupError(f"Sayso can't read {path} ({error.strerror}).") from None
        except (zipfile.BadZipFile, EOFError, KeyError, ValueError):
            raise SetupError(f"{path} is damaged, or is no backup that this version of Sayso can read.") from None

    @contextmanager
    def dump(self) -> Iterator[IO[bytes]]:
        with zipfile.ZipFile(self._path) as archive, archive.open(DUMP) as dump:
            yield dump
