"""What Sayso read for itself, and what it lacks."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from decisions.snapshots import Snapshots, Sources
from inbox.display.text import humanized
from inbox.display.values import Field, Values, fields_of
from inbox.display.wording import Words
from inbox.packets.citations import Cited
from inbox.packets.packet import Packet

MOST_UNFOLDED = 6
CONTEXT_FIELDS = 3  # shown after those that matter
FAULTS = {
    "contradicted": Words("Contradicted", "failure", "The records do not bear it out."),
    "missing": Words("Missing", "warning", "This action calls for it."),
    "stale": Words("Out of date", "warning", "The record is older than this action allows."),
    "stale_citations": Words("Out of date", "warning", "The agent fetched it too long before asking."),
}


@dataclass(frozen=True)
class Record:
    name: str
    path: str
    fields: list[Field]
    unfolded: int


@dataclass(frozen=True)
class Freshness:
    read_at: datetime
    is_stale: bool


def records(
    values: Values, sources: Sources, snapshots: Snapshots, first: Collection[str] = (), shown_above: Any = None
) -> list[Record]:
    """Fields that an expression in `first` names go on top. Empty ones, and what is said above them, are folded."""
    found = []
    for name, record in snapshots.records(sources).items():
        mention = re.compile(rf"world\.{re.escape(name)}\.([\w.]+)")
        named = [tuple(path.split(".")) for each in first for path in mention.findall(each)]
        address = sources[name]["path"]
        matter: list[Field] = []
        others: list[Field] = []
        idle: list[Field] = []
        for (path, value), field in zip(fields_of(record), values.record(name, record), strict=True):
            if any(path[: len(each)] == each[: len(path)] for each in named):
                matter.append(field)
            elif value in (None, "", [], {}, shown_above) or (path == ("id",) and str(value) in address):
                idle.append(field)
            else:
                others.append(field)
        wanted = min(MOST_UNFOLDED, len(matter) + CONTEXT_FIELDS) if matter else MOST_UNFOLDED
        unfolded = max(min(wanted, len(matter) + len(others)), 1)
        found.append(Record(humanized(name), address, [*matter, *others, *idle], unfolded))
    return found


def records_read(packet: Packet) -> list[Record]:
    first = [*packet.basis.get("depends_on", ()), *(each.where for each in packet.suspects)]
    return records(
        packet.values, packet.sources, packet.snapshots, first, packet.review.get("message", {}).get("draft")
    )


def freshness(packet: Packet) -> Freshness | None:
    # A read that finds nothing new stores no pre-check, so the times in `sources` can be older than this.
    decision = packet.decision
    if not (packet.action and decision.read_at and decision.precheck and decision.precheck.sources):
        return None
    is_old = packet.now - decision.read_at > packet.action.definition.fresh_for
    return Freshness(decision.read_at, is_stale=is_old and packet.is_unsent)


def missing(packet: Packet, cited: Cited) -> list[str]:
    gaps = []
    if packet.action and not packet.action.definition.reads:
        gaps.append("Sayso reads no records for this action, so it has checked no facts.")
    if not (cited.lots or packet.is_human_only or packet.is_saysos_own):
        gaps.append("The agent gave no evidence of its own.")
    return gaps


def doubts(packet: Packet) -> list[tuple[Words, str]]:
    """Each piece of evidence that the pre-check found fault with."""
    found = packet.checked.get("evidence") or {}
    return [(words, name) for fault, words in FAULTS.items() for name in dict.fromkeys(found.get(fault, ()))]
