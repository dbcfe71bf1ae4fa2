"""A round is one run through the demo. Receipts can't be deleted, so Reset starts a round with a new tenant."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from config.home import Home, write_private
from config.services.ports import LOOPBACK

LEAD = "lead@wickandshade.test"
OWNER = "owner@wickandshade.test"
ROLES = {
    LEAD: "Support lead",
    OWNER: "Owner",
    "admin@wickandshade.test": "Admin",
    "auditor@wickandshade.test": "Auditor",
}


def _file(name: str) -> Path:
    return Home.from_environment().path / name


def replace_whole(path: Path, text: str) -> None:
    """Neither a reader nor a crash sees half of it."""
    draft = path.with_suffix(".new")
    write_private(draft, text)
    draft.replace(path)


@dataclass(frozen=True)
class Round:
    tenant: str
    edition: str
    shop_port: int
    shop_token: str
    agent_token: str
    lead_token: str  # answers the made-up history, and nothing else

    @classmethod
    def current(cls) -> Self:
        return cls(**json.loads(_file("round.json").read_text(encoding="utf-8")))

    def save(self) -> None:
        replace_whole(_file("round.json"), json.dumps(asdict(self)))

    @property
    def shop_url(self) -> str:
        return f"http://{LOOPBACK}:{self.shop_port}"

    @property
    def books(self) -> Path:
        return _file(f"{self.tenant}.json")

    @property
    def staged(self) -> Path:
        """Exists once the agent has filled the inbox."""
        return _file(f"{self.tenant}.staged")
