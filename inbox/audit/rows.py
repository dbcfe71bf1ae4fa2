"""A receipt in one line, with no personal value in it."""

from dataclasses import dataclass
from typing import Any

import orjson

from decisions import incidents
from inbox.display import wording
from inbox.display.text import humanized
from inbox.packets.receipt import ADDENDA
from receipts.models import Receipt
from receipts.openings import EXPORT, LOOK

KINDS = ADDENDA | {
    LOOK: "Personal values looked at",
    incidents.OPENED: "An incident was opened",
    incidents.ENDED: "An incident was ended",
    incidents.READ: "An operator read receipts in full",
    EXPORT: "Receipts exported",
    "restore": "Restored from a backup",
    "restore_reviewed": "A restore was reviewed",
    "activation": "A set-up came into force",
    "data.access": "Records given to an agent",
    "cadence.skip": "A scheduled run was missed",
    "memory.write": "A fact noted about someone",
    "erasure": "Personal values erased",
    "restatement": "A value sealed again, without someone who was erased",
    "legal_hold_placed": "A legal hold was placed",
    "legal_hold_released": "A legal hold was released",
}


@dataclass(frozen=True)
class Row:
    receipt: Receipt
    title: str
    agent: str = ""
    words: wording.Words | None = None


def body_of(receipt: Receipt) -> dict[str, Any]:
    """Empty if it can't be read: an auditor must be able to list and open a damaged receipt."""
    try:
        return dict(orjson.loads(receipt.text)["body"])
    except (ValueError, LookupError, TypeError):
        return {}


def row_of(receipt: Receipt) -> Row:
    title = KINDS.get(receipt.kind) or humanized(receipt.kind.replace(".", " "))
    match body_of(receipt):
        case {"kind": "decision", "agent": {"name": str(agent)}, "state": str(state), "action": dict(action)}:
            return Row(receipt, str(action.get("title")), agent, wording.STATES.get(state))
        case {"kind": "decision", "agent": {"name": str(agent)}, "state": str(state)}:
            return Row(receipt, "An action that is not registered", agent, wording.STATES.get(state))
        case {"agent": {"name": str(agent)}}:
            return Row(receipt, title, agent)
    return Row(receipt, title)
