"""What follows from approving, in neutral words."""

from typing import Literal, NamedTuple

from inbox.display import times
from inbox.packets.packet import Packet
from policy.actions import CLEAN_REVERSAL, Action


class Consequence(NamedTuple):
    icon: Literal["lock", "undo", "clock", "people", "unsure"]
    text: str


def consequences(packet: Packet) -> list[Consequence]:
    action = packet.action
    if action is None or not packet.basis or not packet.is_unsent or packet.decision.parent_id:
        return []
    found = [_undoing(action)]
    if packet.at_gate:
        found.append(Consequence("clock", _timing(action, follows_others=bool(packet.decision.after))))
    if (people := packet.basis["people"]["count"]) > 1:
        found.append(Consequence("people", f"Affects {people:,} people."))
    if action.is_cooperative or not action.definition.expect:
        found.append(Consequence("unsure", "Sayso cannot confirm the result."))
    return found


def _undoing(action: Action) -> Consequence:
    definition = action.definition
    if definition.compensator is None or action.is_cooperative:
        return Consequence("lock", "Cannot be undone once sent.")
    if definition.reversibility > CLEAN_REVERSAL:
        return Consequence("lock", "Once sent, only partly undoable, and not from here.")
    if definition.window and definition.expect:
        return Consequence("undo", f"Can be undone for {times.exactly(definition.window)} after it is done.")
    return Consequence("undo", "Once sent, it takes another action to reverse it.")


def _timing(action: Action, *, follows_others: bool) -> str:
    window = action.definition.window if action.holds_before else None
    who = "The agent may run it" if action.is_cooperative else "Goes out"
    when = f"{times.exactly(window)} after approval" if window else "as soon as it is approved"
    return f"{who} {when}{', once what it follows has succeeded' if follows_others else ''}."
