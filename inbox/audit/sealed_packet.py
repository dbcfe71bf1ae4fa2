"""A packet as it stood at one pre-check, rebuilt from a decision's receipt. Nothing here reads the database."""

from datetime import datetime
from typing import Any
from uuid import UUID

from decisions.models import Decision, Precheck
from decisions.snapshots import Snapshots
from decisions.states import State
from inbox.packets import evidence
from inbox.packets.alternatives import alternatives_of
from inbox.packets.assessment import assessment_of
from inbox.packets.citations import cited_by_agent
from inbox.packets.claims import view_of
from inbox.packets.consequences import consequences
from inbox.packets.contents import why_of
from inbox.packets.message import message_of
from inbox.packets.packet import Packet
from org.models import Agent
from policy.actions import Action
from policy.definitions import ActionDefinition, FollowUp
from policy.diff import diff
from policy.directory import Directory
from policy.masks import NoMask
from policy.rulebook import Rulebook
from policy.rules import Ruleset

Json = dict[str, Any]


class SealedPacket(Packet):
    """Its rows are never saved. They let the reviewer's own code and templates draw it."""

    is_paused = False

    def __init__(self, body: Json, precheck: Json) -> None:
        self.checked = precheck | precheck["details"] | {"rule_evaluations": _rule_evaluations(precheck)}
        self.basis, self.review = self.checked["basis"], self.checked.get("review", {})
        self.sources, self.now = self.checked["sources"], datetime.fromisoformat(precheck["at"])
        self.book = Rulebook(UUID(body["tenant_id"]), 0, "", "", None, None, Directory({}), {}, {}, {}, {}, Ruleset([]))
        self.action, self.decision = _action(body, self.checked), _decision(body, self.checked)
        self.snapshots = Snapshots([])
        self.snapshots.by_hash = {each["hash"]: each["value"] for each in body["snapshots"]}
        self.mask = self.unrevealed = NoMask()
        self.responses, self.revealed_until = [], self.now


def context_of(packet: SealedPacket) -> dict[str, Any]:
    cited, message = cited_by_agent(packet), message_of(packet, None)
    return {
        "packet": packet,
        "decision": packet.decision,
        "consequences": consequences(packet),
        "why": why_of(packet, message),
        "message": message,
        "records": evidence.records_read(packet),
        "freshness": evidence.Freshness(packet.now, is_stale=False),
        "cited": cited,
        "doubts": evidence.doubts(packet),
        "missing": evidence.missing(packet, cited),
        "weighed": [each for each in alternatives_of(packet) if each.is_agents],
        "agents_view": view_of(packet),
        "assessment": assessment_of(packet),
    }


def _rule_evaluations(precheck: Json) -> list[Json]:
    errors = precheck["details"]["rule_errors"]
    return [each | {"error": errors.get(each["rule"])} for each in precheck["rule_evaluations"]]


def _action(body: Json, checked: Json) -> Action:
    sealed, basis = body["action"], checked["basis"]
    display, compensator = sealed.get("display", {}), sealed["compensator"]  # earlier releases sealed no display
    definition = ActionDefinition.model_construct(
        title=sealed["title"],
        connection=sealed["connection"],
        params={"properties": {name: {"title": title} for name, title in display.get("titles", {}).items()}},
        amount=display.get("amount", "0"),
        money=tuple(display.get("money", ())),
        visibility=display.get("visibility"),
        reversibility=checked["scores"]["blast_radius"]["reversibility"],
        reads={name: source["path"] for name, source in checked["sources"].items()},
        expect=tuple(sealed["expected_effect"]),
        compensator=FollowUp.model_construct(**compensator) if isinstance(compensator, dict) else None,
        purpose=basis.get("read", {}).get("purpose"),
    )
    return Action(UUID(int=0), basis["action"]["name"], basis["action"]["version"], definition)


def _origin(body: Json) -> Json:
    """A receipt holds a proposal's run apart from it."""
    match body.get("run"):
        case {"id": run_id, "details": {"trigger": trigger}}:
            return {"run": {"id": run_id, "trigger": trigger}}
    return {}


def _decision(body: Json, checked: Json) -> Decision:
    said, basis, human = body["proposal"], checked["basis"], body["human"] or {}
    first = next(each["details"]["basis"] for each in body["prechecks"] if each["details"]["basis"])
    changes = [each.as_json() for each in diff(first, basis)]
    return Decision(
        id=UUID(body["decision_id"]),
        agent=Agent(name=body["agent"]["name"]),
        created_at=datetime.fromisoformat(body["created_at"]),
        state=State.AWAITING_HUMAN if human else State.READY,
        proposal=said | _origin(body),
        **{name: said[name] for name in ("action", "params", "intent", "case")},
        after=body["after"],
        parent_id=body["compensates"] or body.get("part_of"),
        editors=body["edited_by"],
        request_id=human.get("request"),
        precheck=Precheck(sources=checked["sources"], result=checked),
        policy_class=checked["class"],
        digest=checked["digest"],
        quorum=checked["quorum"],
        gate=checked["route"]["gate"],
        route=checked["route"],
        reasons=checked["reasons"],
        review=checked.get("review", {}),
        priority=checked.get("review", {}).get("priority", 1),
        target=basis["target"],
        subject=basis["people"]["subject"] or "",
        amount=basis["amount"]["minor_units"],
        currency=basis["amount"]["currency"],
        changes=[each | {"path": each["path"].removeprefix("depends_on.")} for each in changes],
    )
