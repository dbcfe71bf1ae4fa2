"""Every kind of connection: Sayso's own, each in `connectors/<kind>/kind.py`, and those that other packages add."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from connectors.guard import Guard
from connectors.settings import ConnectionSettings

ENTRY_POINTS = "sayso.connectors"


@dataclass(frozen=True)
class Kind:
    settings: type[ConnectionSettings]
    connector: Callable[[Any, Guard], Any]
    takes_tenant: bool = False  # its connector has `for_tenant(id)`, which gives the one to use

    @property
    def hears(self) -> bool:
        return hasattr(self.connector, "hear")

    @property
    def lists_effects(self) -> bool:
        return hasattr(self.connector, "effects")


@cache
def names() -> list[str]:
    return sorted({*_own(), *entry_points(group=ENTRY_POINTS).names})


@cache
def named(name: str) -> Kind:
    """Imported when first used. A package can't replace one of Sayso's own."""
    if name in _own():
        return import_module(f"connectors.{name}.kind").KIND
    return entry_points(group=ENTRY_POINTS)[name].load()


@cache
def _own() -> set[str]:
    return {path.parent.name for path in Path(__file__).parent.glob("*/kind.py")}
