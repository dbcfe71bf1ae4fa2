"""Checks the evidence that an action declares and that its agent cites, and reads the four signals from it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from policy.definitions import ActionDefinition, Evidence
from policy.describe import Description
from policy.diff import diff
from policy.expressions import ExpressionError, Scope, expression
from policy.facts import Ask, World
from policy.novelty import Novelty

MEASURED, SELF_ASSESSED = "measured validation", "self-assessment"
UNNAMED = "something that the agent cited"
CLOCKS_DIFFER_BY = timedelta(minutes=5)
_ABSENT = object()


@dataclass
class Findings:
    """Names of evidence, by what is wrong with it."""

    checked: int = 0
    missing: list[str] = field(default_factory=list)
    contradicted: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)  # a later read may be fresher
    stale_citations: list[str] = field(default_factory=list)  # these never will be


def examine_evidence(ask: Ask, world: World, described: Description, now: datetime) -> Findings:
    definition, found = described.action.definition, Findings()
    cited = [item for item in ask.evidence if isinstance(item, dict)]
    for declared in definition.evidence:
        found.checked += 1
        if not _is_present(declared, cited, described.values):
            found.missing.append(declared.name)
            continue
        if declared.supports and not _holds(declared.supports, described.values):
            found.contradicted.append(declared.name)
        if declared.as_of:
            as_of = _moment(_value(declared.as_of, described.values))
            if as_of is None or now - as_of > (declared.fresh_for or definition.fresh_for):
                found.stale.append(declared.name)

    for item in cited:
        name = _name(item)
        if isinstance(item.get("path"), str) and "value" in item:
            found.checked += 1
            if diff(_at(world.records, item["path"]), item["value"]):
                found.contradicted.append(name)
        if _is_old(item, definition, ask.at):
            found.stale_citations.append(name)
    return found


def out_of_date(items: Sequence[Any], definition: ActionDefinition, now: datetime) -> list[str]:
    """Of evidence that comes in answer to a request. What the action calls for must be dated, and in the past."""
    return [
        _name(item)
        for item in items
        if isinstance(item, dict)
        and (
            _is_old(item, definition, now)
            or (_moment(item.get("retrieved_at")) or now) > now + CLOCKS_DIFFER_BY
            or ("retrieved_at" not in item and any(each.name == item.get("name") for each in definition.evidence))
        )
    ]


def brought_up_to_date(cited: Sequence[Any], supplied: Sequence[Sequence[Any]]) -> list[Any]:
    """What was supplied later takes the place of what had the same name."""
    evidence = list(cited)
    for items in supplied:
        names = {_name(item) for item in items if isinstance(item, dict)} - {UNNAMED}
        evidence = [*(each for each in evidence if not (isinstance(each, dict) and _name(each) in names)), *items]
    return evidence


def _name(item: Mapping[str, Any]) -> str:
    return str(item.get("name") or item.get("path") or UNNAMED)[:100]


def _is_old(item: Mapping[str, Any], definition: ActionDefinition, now: datetime) -> bool:
    if item.get("stale") is True:  # past the budget of the run that read it
        return True
    if "retrieved_at" not in item:
        return False
    limit = next((each.fresh_for for each in reversed(definition.evidence) if each.name == _name(item)), None)
    retrieved = _moment(item["retrieved_at"])
    return retrieved is None or now - retrieved > (limit or definition.fresh_for)


def _is_present(declared: Evidence, cited: list[dict[str, Any]], values: Scope) -> bool:
    if declared.present:
        return _holds(declared.present, values)
    return any(item.get("name") == declared.name and item.get("locator") for item in cited)


def _holds(source: str, values: Scope) -> bool:
    return _value(source, values) is True


def _value(source: str, values: Scope) -> Any:
    with suppress(ExpressionError):
        return expression(source).value(values)
    return None


def _moment(text: Any) -> datetime | None:
    with suppress(TypeError, ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else None
    return None


def _at(records: Mapping[str, Any], path: str) -> Any:
    node: Any = records
    try:
        for step in path.removeprefix("world.").split("."):
            node = node[int(step)] if isinstance(node, list) else node[step]
    except (LookupError, TypeError, ValueError):
        return _ABSENT
    return node


def signals(ask: Ask, world: World, found: Findings, novelty: Novelty) -> dict[str, dict[str, str]]:
    is_old = bool(found.stale or found.stale_citations)
    if found.contradicted or (found.missing and len(found.missing) == found.checked):
        support = "UNSUPPORTED"
    else:
        support = "PARTIAL" if found.missing or is_old else "SUPPORTED" if found.checked else "UNKNOWN"
    context = "PARTIAL" if found.missing or is_old else "SUPPORTED" if world.records else "UNKNOWN"
    reasoning = "UNSUPPORTED" if found.contradicted else "PARTIAL" if ask.has_rationale else "UNKNOWN"
    precedent = "SUPPORTED" if not novelty.first_of_kind else "PARTIAL" if novelty.tenant_successes else "UNKNOWN"
    return {
        "evidence_support": {"status": support, "origin": MEASURED},
        "context_completeness": {"status": context, "origin": MEASURED},
        "justification_support": {"status": reasoning, "origin": MEASURED if found.contradicted else SELF_ASSESSED},
        "historical_applicability": {"status": precedent, "origin": MEASURED},
    }
