"""What Sayso adds to each proposal of a run: where it came from, and the evidence for it."""

from collections.abc import Mapping, Sequence
from typing import Any

from decisions.models import Run
from policy import injection
from policy.leaves import keys_in, texts_in

MOST_SUSPECTS = 10
MOST_SIGNALS = 20  # of those that a model was shown
QUOTED = {"message": "The message", "human_request": "The request", "escalation": "The escalation"}


def stamped(run: Run, proposal: dict[str, Any], signals: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The API refuses a field named `run`, so no outside agent can pass a proposal off as a run's."""
    trigger, outputs, signals = run.trigger, run.findings["function_outputs"], signals[:MOST_SIGNALS]
    is_packet = run.confidential and proposal.get("action") == trigger["type"]
    summary = "; ".join(f"{signal['kind'].replace('_', ' ').capitalize()}: {signal['subject']}" for signal in signals)
    origin = {
        "id": str(run.id),
        "trigger": {name: trigger[name] for name in ("kind", "ref", "at", "source", "type")},
        "data_snapshot": run.pins,
        "signals": [{name: signal[name] for name in ("kind", "subject", "about", "since")} for signal in signals],
        "function_outputs": outputs,
        "freshness_ok": not run.findings["stale"],
    }
    added = {
        "run": origin,
        "evidence": _evidence(run, signals, quoting=not run.confidential),
        "rationale": {"summary": summary, **proposal.get("rationale", {}), "function_outputs": outputs},
    }
    if is_packet:
        added["requested_by_human"] = {"person_id": str(run.asked_by_id), "message_ref": trigger["ref"]}
    return proposal | added


def _evidence(run: Run, signals: Sequence[dict[str, Any]], *, quoting: bool) -> list[dict[str, Any]]:
    """As evidence, outside text is screened and shown as a quotation. Undated, since a step may come days later."""
    trigger, source = run.trigger, {"source": f"a run of {run.agent.name}", "locator": f"/runs/{run.id}"}
    items = [
        {"name": name, **source, "found": value} for signal in signals for name, value in signal["evidence"].items()
    ]
    if quoting and trigger["text"]:
        name = QUOTED.get(run.kind, "The hand-off") + (f" from {trigger['sender']}" if trigger["sender"] else "")
        items.insert(0, {"name": name, **source, "found": trigger["text"]})
    if quoting and (suspect := [text for text in run.findings["suspect_texts"] if text != trigger["text"]]):
        items.append({"name": "Text that the run met", **source, "found": suspect})
    return items + [read | {"stale": True} for read in run.findings["stale"]]


def suspect_texts(met: Mapping[str, Any]) -> list[str]:
    """Whole, so that the pre-check finds in them what was found here."""
    places = {each["where"] for each in injection.suspected({}, met)}
    near = (text for path, text in (*texts_in(met), *keys_in(met)) if ".".join(path)[:200] in places) if places else ()
    return [text for text in dict.fromkeys(near) if injection.suspected({}, {"text": text})][:MOST_SUSPECTS]
