"""Takes from a restored tenant every authority that may already have been used."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from decisions import approvals
from decisions.batch import Batch
from decisions.models import Charge, Decision, Escalation, Meter, ProviderCheck, Run
from decisions.restoring.doubts import IN_DOUBT, has_no_live_attempt
from decisions.runs import turn
from decisions.stages import send
from decisions.states import Block, Finding, State
from decisions.transactions import for_tenant, locked
from org.models import Tenant
from policy import store
from policy.budgets import standing_draws
from policy.models import Restore, Signature, Switch
from receipts.chain import Entry
from receipts.verifier.format import RESTORE, timestamp

AT_ONCE = 200


def impose(tenant: Tenant, backed_up_at: datetime, lost: dict[str, Any]) -> int:
    """Returns how many decisions were open. `lost` goes on the receipt. No worker may claim until this commits."""
    # What is reserved for people, and a practice run, are never sent.
    still_open = Decision.objects.filter(tenant=tenant, closed_at=None, practice=False)
    ids = list(still_open.exclude(state=State.PACKET_PREPARED).order_by("id").values_list("id", flat=True))
    with store.changing_controls(tenant), for_tenant(tenant.id) as batch:
        when = store.current(tenant).local_time(backed_up_at)
        Restore.objects.create(tenant=tenant, backed_up_at=backed_up_at, at=batch.now)
        halt = {"level": Switch.Level.HALT, "by": None, "reason": f"Restored from a backup of {when}.", "at": batch.now}
        Switch.objects.update_or_create(tenant=tenant, scope=Switch.Scope.TENANT, name="", defaults=halt)
        _spend_standing(tenant, batch.now)
        # An undo runs on the original's approval, and may have run already.
        Decision.objects.filter(tenant=tenant, undo_until__gt=batch.now).update(undo_until=None)
        ProviderCheck.objects.filter(tenant=tenant).update(due_at=batch.now)
        summary = f"Sayso has forgotten all that was done, changed or revoked here after {when}."
        batch.alert(tenant.id, Escalation.Kind.RESTORED, "", summary)
        # The first receipt that the lost history does not share.
        facts = {"backed_up_at": timestamp(backed_up_at), "open_decisions": len(ids), **lost}
        batch.addenda.append(Entry(tenant.id, RESTORE, facts))
    for start in range(0, len(ids), AT_ONCE):
        with locked(ids[start : start + AT_ONCE]) as batch:
            _hold(batch, list(batch.decisions.values()))
    for run_id in list(Run.objects.filter(tenant=tenant, closed_at=None).values_list("id", flat=True)):
        with turn.locked(Run.objects.filter(pk=run_id)) as its_turn:
            assert its_turn
            its_turn.fail("Sayso was restored from a backup, so it may already have taken its next steps.")
    return len(ids)


def _spend_standing(tenant: Tenant, now: datetime) -> None:
    """Each may have been revoked since, or used up to its cap a moment ago."""
    Signature.objects.filter(tenant=tenant, ended_at=None).update(ended_at=now)
    for standing in store.current(tenant).standing:
        for draw in standing_draws(standing, 0):
            meter = f"{tenant.id}/{draw.meter}"
            Charge.objects.filter(meter=meter).delete()
            Charge.objects.create(meter=meter, amount=draw.limit, expires_at=now + draw.per)
            Meter.objects.update_or_create(key=meter, defaults={"used": draw.limit})


def _hold(batch: Batch, decisions: Sequence[Decision]) -> None:
    unclaimed = [each for each in decisions if has_no_live_attempt(batch, each)]
    for decision in decisions:
        decision.blocked_by = list(dict.fromkeys([*decision.blocked_by, Block.RESTORED]))
        batch.save(decision)
    for decision in unclaimed:
        approvals.void(batch, approvals.live(batch, decision))
        batch.released.append(decision)
        decision.hold_until, decision.uncertain, decision.finding = None, True, Finding.UNKNOWN
        if decision.state != State.FAILED_SAFE:
            batch.move(decision, State.FAILED_SAFE, IN_DOUBT)
    for decision in unclaimed:
        batch.move(decision, State.RECONCILING)
    send.presume_lost(batch, [each for each in decisions if each.state == State.EXECUTING])
