"""Checks a gate, and what is sent to the two kinds that approve nothing."""

from collections.abc import Iterator

from policy.actions import CLEAN_REVERSAL
from policy.definitions import ActionDefinition, Gate
from policy.mistakes import Mistake, Place, unknown
from policy.tenant_file.schema import TenantFile

ONLY_FOR = {"expert": "G5", "sample": "G6"}


def gate_mistakes(place: Place, gate: Gate, file: TenantFile) -> Iterator[Mistake]:
    for key, kind in ONLY_FOR.items():
        if key in gate.as_json() and gate.kind != kind:
            yield Mistake((*place, key), f"only a gate of kind {kind} has this")
    if gate.consult:
        yield from gate_of_kind((*place, "consult"), gate.consult, "G5", file)
    named = (each for each in file.people if each.email == gate.owner) if gate.owner else ()
    if any(not {"owner", "reviewer"} & set(each.roles) for each in named):
        yield Mistake((*place, "owner"), "whoever owns a queue answers it, so they need the role `reviewer` or `owner`")


def gate_of_kind(place: Place, name: str, kind: str, file: TenantFile) -> Iterator[Mistake]:
    if name not in file.gates:
        yield Mistake(place, unknown("gate", name, file.gates))
    elif file.gates[name].kind != kind:
        yield Mistake(place, f"this takes a gate of kind {kind}, and {name} is a {file.gates[name].kind}")


def why_unfit_for_audit(action: ActionDefinition, file: TenantFile) -> str | None:
    kind = file.gates.get(action.gate or "", Gate()).kind
    if action.amount != "0" or kind == "G2":
        return "moves money"
    if action.message or action.outreach or kind == "G3":
        return "sends a message"
    if action.visibility in ("external", "public"):
        return "outsiders see"
    if action.compensator is None or action.reversibility > CLEAN_REVERSAL:
        return "cannot be cleanly undone"
    return None
