"""First rulesets for a tenant that has none, made to fit its actions."""

from typing import NamedTuple

from inbox.admin.forms.base import Entry
from policy.actions import CLEAN_REVERSAL
from policy.rulebook import Rulebook


class Starter(NamedTuple):
    title: str
    about: str
    rules: list[Entry]


def for_book(book: Rulebook) -> dict[str, Starter]:
    if not book.actions:
        return {}
    undoable = sorted(
        name
        for name, action in book.actions.items()
        if action.definition.compensator and action.definition.reversibility <= CLEAN_REVERSAL
    )
    ask = {"id": "ask-first", "actions": ["*"], "class": "PROPOSE_CONFIRM", "reason": "A person sees every action."}
    starters = {
        "careful": Starter(
            "Ask about everything",
            "A person sees each action, and no standing authorization answers for them.",
            [ask | {"always_ask": True}],
        )
    }
    if undoable:
        starters["routine"] = Starter(
            "Let routine work run alone",
            "Actions that can be cleanly undone run alone once they are familiar. The rest ask first.",
            [{"id": "routine", "actions": undoable, "class": "AUTONOMOUS", "reason": "It is easily undone."}],
        )
    return starters
