"""Finds the contact and payment details that one decision holds."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from decisions.models import Decision
from decisions.snapshots import Snapshots, Sources
from policy.actions import Action
from policy.leaves import texts_in
from policy.masks import Mask

_BARE_NUMBER = re.compile(r"[0-9 +().-]{7,20}")


def mask_for(decision: Decision, action: Action | None, snapshots: Snapshots) -> Mask:
    """It has met them all before anything is drawn, so each is numbered alike on every part of a page."""
    mask = Mask(action.definition.sensitive if action else ())
    checked = decision.precheck.result if decision.precheck else {}
    unadopted = {} if decision.precheck else _last_read(decision)
    said, basis = decision.proposal, checked.get("basis") or {}
    held: list[dict[str, Any]] = [
        {"params": decision.params},
        *map(snapshots.records, sources_of(decision)),
        unadopted,
        *({"params": each.get("params")} for each in said.get("alternatives") or () if isinstance(each, dict)),
        {"evidence": basis.get("evidence", said.get("evidence"))},
        {"params": (basis.get("request") or {}).get("body")},
    ]
    for each in held:
        mask.learn(each)
    learn_from(mask, decision.changes)
    for _, recipient in texts_in(checked.get("review", {}).get("message", {}).get("to")):
        if _BARE_NUMBER.fullmatch(recipient):
            mask.learn(recipient, ["phone"])
    prose = [
        decision.action,
        decision.target,
        decision.case,
        decision.intent,
        decision.reasons,
        said,
        checked.get("review"),
    ]
    for each in held:
        mask.value(each)
    mask.text("\n".join(text for _, text in texts_in(prose)))
    return mask


def sources_of(decision: Decision) -> list[Sources]:
    return [decision.precheck.sources if decision.precheck else {}, decision.verification.get("sources", {})]


def learn_from(mask: Mask, changes: Iterable[Mapping[str, Any]]) -> None:
    for change in changes:
        mask.learn(change["before"], steps_of(change))
        mask.learn(change["after"], steps_of(change))


def steps_of(change: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(change["path"].removeprefix("world.").split("."))


def _last_read(decision: Decision) -> dict[str, Any]:
    """A refused proposal shows no records, but its agent may have quoted them."""
    sources = decision.prechecks.order_by("at", "id").values_list("sources", flat=True).last() or {}
    return Snapshots([sources]).records(sources)
