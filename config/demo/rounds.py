"""A round is one run through the demo. Receipts can't be deleted, so Reset starts a round with new tenants."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from config.home import Home


def _file(name: str) -> Path:
    return Home.from_environment().path / name


def replace_whole(path: Path, content: bytes) -> None:
    """Neither a reader nor a crash sees half of it."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)


@dataclass(frozen=True)
class Round:
    number: int

    @classmethod
    def current(cls) -> Self:
        try:
            return cls(int(_file("round").read_bytes()))
        except FileNotFoundError:
            return cls(1)

    def end(self) -> None:
        """The organizations' processes notice, and each makes its part of the next."""
        if self == self.current():
            replace_whole(_file("round"), b"%d" % (self.number + 1))

    def slug(self, organization: str) -> str:
        return f"{organization}-{self.number}"

    def file(self, name: str) -> Path:
        return _file(f"round-{self.number}-{name}")

    def ready(self, organization: str) -> Path:
        """Exists once its history is in and its fakes are up."""
        return self.file(f"{organization}.ready")

    def mark(self, deed: str) -> None:
        """For a deed of the tour that leaves no lasting record in Sayso."""
        self.file(deed).touch()

    def has_mark(self, deed: str) -> bool:
        return self.file(deed).exists()
