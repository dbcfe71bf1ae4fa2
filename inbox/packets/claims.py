"""What the agent said. Nobody has checked any of it."""

from dataclasses import dataclass
from typing import Any

from decisions.models import Decision
from decisions.stages.waiting import MOMENT
from inbox.display import times
from inbox.display.text import humanized
from inbox.display.values import Field, plain
from inbox.packets.packet import Packet


@dataclass(frozen=True)
class Alternative:
    option: str
    detail: str


@dataclass(frozen=True)
class Claims:
    view: list[Field]
    evidence: list[str]
    alternatives: list[Alternative]


def claims_of(packet: Packet) -> Claims:
    if packet.is_human_only:
        return Claims([], [], [])
    said = packet.decision.proposal
    rationale = said.get("rationale") or {}
    if isinstance(rationale, str):
        rationale = {"summary": rationale}
    evidence = packet.basis.get("evidence", [*(said.get("evidence") or ()), *rationale.get("evidence", ())])
    return Claims(
        view=_view(packet.decision, rationale),
        evidence=[_lines(item) for item in evidence],
        alternatives=[_alternative(packet, each) for each in said.get("alternatives") or ()],
    )


def _view(decision: Decision, rationale: dict[str, Any]) -> list[Field]:
    said = decision.proposal
    urgency = said.get("urgency") or {}
    parts = {
        "Aim": decision.intent,
        "Reasoning": rationale.get("summary"),
        "Wrong if": said.get("what_would_make_me_wrong") or rationale.get("what_would_make_me_wrong"),
        "Urgency": urgency.get("reason"),
        "Needed by": urgency.get("deadline") and _when(urgency["deadline"]),
    }
    return [Field(label, text) for label, text in parts.items() if text]


def _when(stated: str) -> str:
    try:
        return times.clock(MOMENT.validate_python(stated))
    except OverflowError:  # the first or last year there is, moved to the reader's zone
        return stated


def _alternative(packet: Packet, given: str | dict[str, Any]) -> Alternative:
    if isinstance(given, str):
        return Alternative(given, "")
    action = packet.book.actions.get(given["action"])
    params = given.get("params") or {}
    if given["action"] == packet.decision.action:
        params = {field.label: field.text for field in packet.values.params(params)}
    detail = [_lines(params) if params else "", given.get("why_not", "")]
    return Alternative(action.definition.title if action else given["action"], "\n".join(filter(None, detail)))


def _lines(item: str | dict[str, Any]) -> str:
    if isinstance(item, str):
        return item
    return "\n".join(f"{humanized(key)}: {plain(value)}" for key, value in item.items())
