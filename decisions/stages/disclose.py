"""A read that took the full path. What it "does" is hand the records to the agent."""

from typing import Any

from connectors.interface import Outcome, Written
from decisions import grounds
from decisions.batch import Batch
from decisions.models import Attempt, DataAccess, Decision
from decisions.refusals import TooLate
from decisions.snapshots import Snapshots
from decisions.stages import send
from decisions.stages.precheck import Checked
from decisions.states import Finding, State


def release(batch: Batch, checked: Checked, attempt: Attempt) -> None:
    decision, said = checked.decision, "The records were read, and the agent may collect them."
    send.end(batch, attempt, Written(Outcome.APPLIED, said), reported=True)
    batch.move(decision, State.VERIFYING)
    decision.finding, decision.verification = Finding.VERIFIED, {"sources": attempt.before, "disclosed": True}
    batch.move(decision, State.VERIFIED, said)
    assert checked.result.basis
    purpose = checked.result.basis["read"]["purpose"]
    batch.note(decision, "data.access", purpose)
    about = {name: getattr(decision, name) for name in ("tenant_id", "agent_id", "action", "target", "subject")}
    look = DataAccess(**about, purpose=purpose, at=batch.now, receipt_id=decision.id)
    grounds.log_access(batch, look, checked.observation.world.records.values())


def records_of(decision: Decision) -> dict[str, Any]:
    if not decision.verification.get("disclosed"):
        raise TooLate(f"There are no records to collect: it is {decision.state}, or it is not a read.")
    sources = decision.verification["sources"]
    return grounds.without_withheld(decision.tenant_id, Snapshots([sources]).records(sources))
