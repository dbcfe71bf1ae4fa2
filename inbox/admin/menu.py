"""The admin's own navigation."""

from typing import NamedTuple

from django.urls import reverse

from inbox.admin import draft_actions
from org.models import Person

GROUPS = {
    "Policy": {"index": "Rules", "try": "Try a proposal", "corrections": "Corrections", "versions": "Versions"},
    "Set-up": {
        "packs": "Packs",
        "actions": "Actions",
        "draft_actions": "Draft actions",
        "gates": "Gates",
        "connections": "Connections",
        "budgets": "Budgets",
        "notifications": "Notifications",
    },
    "Team": {"people": "People", "agents": "Agents", "organisation": "Organisation"},
    "Records": {
        "model": "Org model",
        "ledger": "Ledger",
        "receipts": "Receipts",
        "export": "Export",
        "erasure": "Erasure",
    },
}


class Item(NamedTuple):
    label: str
    url: str
    waiting: int


class Menu(NamedTuple):
    groups: dict[str, list[Item]]
    current: Item


def for_path(path: str, person: Person) -> Menu:
    counts = {"draft_actions": draft_actions.count(person)}
    groups = {
        title: [Item(label, reverse(f"admin:{name}"), counts.get(name, 0)) for name, label in pages.items()]
        for title, pages in GROUPS.items()
    }
    above = [item for items in groups.values() for item in items if f"{path}/".startswith(f"{item.url}/")]
    return Menu(groups, current=max(above, key=lambda item: len(item.url)))
