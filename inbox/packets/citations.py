"""The evidence that the agent gave, with its proposal or on request, and where it says each item is from."""

from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from decisions.models import Response
from decisions.stages.observe import ask_of
from decisions.states import State
from inbox.display import times
from inbox.display.values import Field
from inbox.packets.packet import Packet
from policy.evidence import CLOCKS_DIFFER_BY

SUPPLIED = "The agent sent evidence."  # the note of the event that a lot comes with
_ABOUT_ITSELF = ("name", "locator", "source", "retrieved_at")


class Citation(NamedTuple):
    name: str
    source: str
    age: str
    quoted: str
    fields: list[Field]

    @property
    def lacks(self) -> str:
        return " or ".join(what for what, given in (("source", self.source), ("time", self.age)) if not given)


class Lot(NamedTuple):
    request: str | None  # None: it came with the proposal. Blank: it was asked of a version since edited
    items: list[Citation]

    @property
    def shared_origin(self) -> Citation | None:
        """One that speaks for all, if several have the same source and age."""
        is_shared = len(self.items) > 1 and len({(each.source, each.age) for each in self.items}) == 1
        return self.items[0] if is_shared else None


class Cited(NamedTuple):
    lots: list[Lot]
    unanswered: str  # the latest request, if nothing has come of it


def cited_by_agent(packet: Packet) -> Cited:
    if packet.is_human_only:
        return Cited([], "")
    decision = packet.decision
    in_use = packet.basis["evidence"] if packet.basis else ask_of(decision).evidence
    was_sent_back = decision.evidence_rounds or decision.supplied or packet.has_had(Response.Kind.REQUEST_EVIDENCE)
    answered, unanswered = _requests(packet) if was_sent_back else ([], "")
    requests = [*[""] * (len(decision.supplied) - len(answered)), *answered]
    lots: dict[int, list[Citation]] = {}
    for item in in_use:
        place = max((place for place, lot in enumerate(decision.supplied) if item in lot), default=-1)
        lots.setdefault(place, []).append(_citation(packet, item))
    return Cited([Lot(None if place < 0 else requests[place], lots[place]) for place in sorted(lots)], unanswered)


def _requests(packet: Packet) -> tuple[list[str], str]:
    answered, waiting = [], ""
    kinds = (f"decision.{State.NEEDS_EVIDENCE}", f"decision.{State.PROPOSED}")
    for kind, note in packet.decision.events.filter(kind__in=kinds).order_by("id").values_list("kind", "note"):
        if kind == kinds[0]:
            waiting = note
        elif waiting and note == SUPPLIED:
            answered.append(waiting)
            waiting = ""
    return answered, waiting


def _citation(packet: Packet, item: str | dict[str, Any]) -> Citation:
    if isinstance(item, str):
        return Citation("", "", "", item, [])
    if (run := packet.decision.proposal.get("run")) and item.get("locator") == f"/runs/{run['id']}":
        return _of_a_run(packet, item, run["trigger"]["at"])
    name, *source = (
        str(packet.mask.value(item.get(key) or "", ("evidence", key))) for key in ("name", "source", "locator")
    )
    age = _age(packet, item.get("retrieved_at"))
    rest = {
        key: value for key, value in item.items() if key not in _ABOUT_ITSELF or (key == "retrieved_at" and not age)
    }
    if "value" in rest and isinstance(rest.get("path"), str):
        rest["value"] = packet.mask.value(rest["value"], rest["path"].split("."))
    return Citation(name, ", ".join(filter(None, source)), age, "", packet.values.record("evidence", rest))


def _of_a_run(packet: Packet, item: dict[str, Any], at: str) -> Citation:
    name, found, age = packet.mask.text(item["name"]), item["found"], _age(packet, at)
    if isinstance(found, str):
        return Citation(name, item["source"], age, found, [])
    return Citation(name, item["source"], age, "", packet.values.record("evidence", found))


def _age(packet: Packet, stated: Any) -> str:
    """Blank for what is no time, or has not come yet."""
    with suppress(TypeError, ValueError, OverflowError):
        moment = datetime.fromisoformat(stated)
        if moment <= packet.now + CLOCKS_DIFFER_BY:
            return times.ago(moment)
    return ""
