"""An outbound message as its recipient would get it, and how it came to read so."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from inbox.display.prose_diff import Passage, passages
from inbox.display.text import humanized, listed
from inbox.display.values import plain
from inbox.packets.packet import Packet
from policy.leaves import texts_in
from policy.masks import HIDDEN

# Tier A comes with its own reasons.
TIERS = {
    "B": "Sayso found no promise or claim in it, but it is not an agreed template.",
    "C": "It is an agreed template.",
}


class Comparison(NamedTuple):
    earlier: str
    passages: list[Passage]
    is_identical: bool


@dataclass(frozen=True)
class Message:
    text: str
    is_masked: bool
    to: str
    channel: str
    attachments: list[str] | None  # None: the action does not say
    tier: str
    why: list[str]
    data_used: str
    excess: str
    comparisons: list[Comparison]


def message_of(packet: Packet, earlier_params: dict[str, Any] | None) -> Message | None:
    found = packet.review.get("message")
    if not found or packet.is_human_only:
        return None
    path = ("params", found["param"])
    text = _masked(packet, packet.decision.params.get(found["param"]), path)
    earlier = {"the version before": (earlier_params or {}).get(found["param"]), "the draft": found["draft"]}
    attached = packet.mask.value(found["attachments"], ("attachments",))
    return Message(
        text=text,
        is_masked=HIDDEN in text,
        to=plain(packet.mask.value(found["to"])) if found["to"] else "",
        channel=found["channel"] or "",
        attachments=None
        if attached is None
        else list(map(_name, attached if isinstance(attached, list) else [attached])),
        tier=found["tier"],
        why=found["why"] or [TIERS[found["tier"]]],
        data_used=_listed(found["data_used"]),
        excess=_listed(found["excess"]),
        comparisons=[_compared(name, _masked(packet, old, path), text) for name, old in earlier.items() if old],
    )


def _masked(packet: Packet, value: Any, path: tuple[str, ...]) -> str:
    return "\n".join(text for _, text in texts_in(packet.mask.value(value, path)))


def _compared(name: str, before: str, after: str) -> Comparison:
    return Comparison(name, passages(before, after), before == after)


def _name(attachment: Any) -> str:
    return ", ".join(map(plain, attachment.values())) if isinstance(attachment, dict) else plain(attachment)


def _listed(names: list[str]) -> str:
    """Each is the path of a field, or a kind of detail."""
    return listed(
        [humanized(name) if name.replace(".", "_").isidentifier() else name for name in names], most=len(names)
    )
