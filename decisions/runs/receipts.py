"""A run's own receipts: what it read, and how it ended."""

from collections import defaultdict
from typing import Any

from decisions import grounds
from decisions.batch import Batch
from decisions.models import DataAccess, Run, StepTaken
from decisions.runs.memory import Memory
from receipts.chain import Entry, Personal

USUAL_PURPOSE = "To find out whether anything needs doing."


def log_access(batch: Batch, run: Run, memory: Memory) -> None:
    sources: dict[str, list[dict[str, str]]] = defaultdict(list)
    for read in run.reads.exclude(path="").order_by("id"):
        path = f"{memory.routine.reads[read.name].connection}:{read.path}"
        source = {"name": read.name, "path": path, "hash": read.hash, "fetched_at": read.fetched_at.isoformat()}
        sources[read.about].append(source)
    if not sources:
        return
    purpose = memory.routine.purpose or USUAL_PURPOSE
    details = [Personal({"subject": whom, "sources": each}, _about(run, whom)) for whom, each in sources.items()]
    body = {"agent": _agent(run), "run_id": str(run.id), "purpose": purpose, "revision": run.revision}
    batch.addenda.append(entry := Entry(run.tenant_id, "data.access", body | {"details": details}, ref=run.id))
    common = {"tenant_id": run.tenant_id, "agent_id": run.agent_id, "purpose": purpose, "receipt_id": entry.id}
    for whom, each in sources.items():
        for name in dict.fromkeys(source["name"] for source in each):
            look = DataAccess(action=name, target=f"run:{run.id}", subject=whom, at=batch.now, **common)
            grounds.log_access(batch, look, memory.fact_lists(name=name, about=whom))


def seal_run(batch: Batch, run: Run) -> None:
    about = _about(run, run.trigger["sender"])
    steps = StepTaken.objects.filter(pursuit__run=run).order_by("id").values_list("decision", "handed_to")
    signals = run.signals.order_by("id").values_list("signal", flat=True)
    model = (run.thought or {}).get("model")
    body = {
        "run_id": str(run.id),
        "state": str(run.state),
        "agent": _agent(run),
        "trigger": run.kind,
        "caused_by": str(run.cause_id) if run.cause_id else None,
        "created_at": run.created_at.isoformat(),
        "data_snapshot": run.pins,
        "signals": [Personal(signal, _about(run, signal["about"])) for signal in signals],
        "decisions": [str(decision) for decision, _ in steps if decision],
        "handed_to": [str(other) for _, other in steps if other],
        "model": Personal(model, about) if model else None,
        "details": Personal(
            {"trigger": run.trigger, "reason": run.reason, "problems": run.problems, **run.findings}, about
        ),
    }
    batch.addenda.append(Entry(run.tenant_id, "run", body, id=run.id, ref=run.id))
    run.receipt_id = run.id


def _agent(run: Run) -> dict[str, Any]:
    return {"id": str(run.agent_id), "name": run.agent.name}


def _about(run: Run, whom: str) -> tuple[str, ...]:
    return (f"run:{run.id}", *([f"person:{whom}"] if whom else []))
