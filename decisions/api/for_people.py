"""Decisions as the API gives them to a person: masked as the pages mask them, and logged."""

from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from decisions import details, reveals
from decisions.models import Decision
from decisions.refusals import Refusal
from decisions.snapshots import Snapshots
from org.models import Person
from policy import store
from policy.leaves import texts_in
from policy.masks import HIDDEN, Mask

_FREE_TEXT = ("action", "case", "subagent", "reasons", "missing_evidence", "corrections", "report")


def snapshots_of(decisions: Sequence[Decision]) -> Snapshots:
    return Snapshots(sources for each in decisions for sources in details.sources_of(each))


def masked(
    person: Person,
    decisions: Sequence[Decision],
    rendered: Sequence[dict[str, Any]],
    snapshots: Snapshots | None = None,
) -> list[dict[str, Any]]:
    snapshots = snapshots or snapshots_of(decisions)
    hidden = [_behind(_mask(each, snapshots), shown) for each, shown in zip(decisions, rendered, strict=True)]
    revealed = reveals.in_force(person, decisions, timezone.now()) if hidden != list(rendered) else {}
    return [
        shown if each.id in revealed else behind
        for each, shown, behind in zip(decisions, rendered, hidden, strict=True)
    ]


def refuse_masks(params: dict[str, Any] | None, decision: Decision) -> None:
    """A program that edits what it read would otherwise send the dots to the provider."""
    if _dots(params) > _dots(decision.params):
        raise Refusal(f"`params` holds a masked value. Send it in full, or POST /decisions/{decision.id}/reveal first.")


def _dots(params: Any) -> int:
    return sum(text.count(HIDDEN) for _, text in texts_in(params))


def _mask(decision: Decision, snapshots: Snapshots) -> Mask:
    action = store.version(decision.action_version_id) if decision.action_version_id else None
    return details.mask_for(decision, action, snapshots)


def _behind(mask: Mask, shown: dict[str, Any]) -> dict[str, Any]:
    hidden = {name: mask.value(shown[name]) for name in _FREE_TEXT if name in shown}
    hidden["params"] = mask.value(shown["params"], ("params",))
    hidden["changes"] = [_change(mask, each) for each in shown["changes"]]
    return shown | hidden


def _change(mask: Mask, change: dict[str, Any]) -> dict[str, Any]:
    values = {side: mask.value(change[side], details.steps_of(change)) for side in ("before", "after")}
    return change | values | {"path": mask.text(change["path"])}
