"""Reconcile: finds out, by reading, what became of a write whose answer was lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from connectors.interface import Connector, Found, Missing, Outcome, Reading
from decisions import approvals, rationing, screening
from decisions.batch import Batch, Results
from decisions.clock import clock
from decisions.models import Attempt, Decision, Escalation
from decisions.stages import claim, precheck, record, send, verify
from decisions.stages.observe import Observation, Sources, read_again
from decisions.states import State
from decisions.timing import backoff
from policy.effects import Expectation
from policy.verdict import Verdict

MOST_ATTEMPTS = 3


@dataclass(frozen=True)
class Look:
    started_at: datetime
    lookup: Reading | None
    observation: Observation


def begin(batch: Batch, decisions: Sequence[Decision]) -> None:
    readable: list[Decision] = []
    accepted: list[Decision] = []
    for decision in decisions:
        if batch.action(decision).is_cooperative:
            _give_up(batch, decision, "The agent has not said whether its tool ran.")
            continue
        if decision.state != State.RECONCILING:
            batch.move(decision, State.RECONCILING)
        is_accepted = any(attempt.outcome in send.ACCEPTED for attempt in batch.attempts.of(decision))
        (accepted if is_accepted else readable).append(decision)
    verify.start(batch, accepted)
    rationing.count_reads(batch, readable)

    for decision, expectation in zip(readable, verify.expectations(batch, readable), strict=True):
        connector, action = batch.connector(decision), expectation.action
        ended_at = batch.attempts.of(decision)[-1].ended_at
        assert ended_at
        decision.deadline = ended_at + max(connector.verify_timeout, _settles(expectation) or timedelta())
        path = action.lookup_path(expectation.ask.scope(world=expectation.before, amount=decision.amount))
        before = verify.first_live_attempt(batch, decision).before
        look = partial(look_for, decision.tenant_id, connector, path, before)
        batch.call(decision, look, _judge)


def _settles(expectation: Expectation) -> timedelta | None:
    lookup = expectation.action.definition.lookup
    return lookup.settles if lookup else None


def look_for(tenant_id: UUID, connector: Connector, lookup_path: str | None, before: Sources) -> Look:
    started_at = clock.by_the_database(timezone.now())
    lookup = connector.look_up(lookup_path) if lookup_path else None
    return Look(started_at, lookup, read_again(tenant_id, before, connector))


def _judge(batch: Batch, results: Results) -> None:
    applied, to_resend = [], []
    expected = verify.expectations(batch, [decision for decision, _ in results])
    for (decision, look), expectation in zip(results, expected, strict=True):
        if isinstance(look.lookup, Found):
            decision.verification = {"looked_up": look.lookup.value}
            batch.note(decision, "reconcile.found", "The provider has a record of this write.")
            applied.append(decision)
        elif _shows(batch, decision, expectation, look.observation):
            # Someone else may have made the same change, so it is never reversed.
            decision.verification = {"is_ours": False}
            batch.note(decision, "reconcile.found", "The expected change is there.")
            applied.append(decision)
        elif _is_safe_to_resend(batch, decision, expectation, look):
            to_resend.append(decision)
        else:
            _keep_looking(batch, decision, look.started_at, look.observation)
    verify.start(batch, applied)
    precheck.look(batch, to_resend, then=_resend)


def _shows(batch: Batch, decision: Decision, expectation: Expectation, observation: Observation) -> bool:
    first, world = verify.first_live_attempt(batch, decision), observation.world
    could_prove = first.outcome == Outcome.UNKNOWN and (first.skipped or not first.already_true)
    return could_prove and not world.unreadable and expectation.shows_in(dict(world.records))


def _is_safe_to_resend(batch: Batch, decision: Decision, expectation: Expectation, look: Look) -> bool:
    """ "Not found" is not "not executed": the request may still be on its way."""
    attempts = batch.attempts.of(decision)
    last = attempts[-1]
    # Once a person has been told that it stopped, checking again only reads.
    if len(attempts) >= MOST_ATTEMPTS or decision.verification.get("gave_up") or look.observation.world.unreadable:
        return False
    if last.outcome == Outcome.NOT_APPLIED and not (last.retry_at and last.retry_at <= batch.now):
        return False
    unknown = [attempt for attempt in attempts if attempt.outcome == Outcome.UNKNOWN]
    settles = _settles(expectation)
    has_settled = (
        settles is not None
        and isinstance(look.lookup, Missing)
        and all(each.carried_key for each in unknown)
        # A silent worker may only be paused, with its request still to come.
        and all(each.reported and each.ended_at and each.ended_at + settles <= look.started_at for each in unknown)
    )
    # One pause first, since a write that is only slow usually shows by then.
    return not unknown or has_settled or (decision.polls > 0 and _key_is_honoured(batch, decision, unknown))


def _key_is_honoured(batch: Batch, decision: Decision, unknown: list[Attempt]) -> bool:
    connector = batch.connector(decision)
    lands_by = batch.now + precheck.OLDEST_READ + send.SEND_WITHIN + connector.timeout
    return connector.key_lasts is not None and all(
        attempt.key_honoured_until
        and lands_by < min(attempt.key_honoured_until, attempt.started_at + connector.key_lasts)
        for attempt in unknown
    )


def _resend(batch: Batch, observed: Results) -> None:
    """Claims again, if policy still allows exactly what was authorized. Nothing here can close the decision."""
    checks = list(precheck.check(batch, observed))
    expected = verify.expectations(batch, [checked.decision for checked in checks])
    for checked, expectation in zip(checks, expected, strict=True):
        decision, result = checked.decision, checked.result
        book, live = batch.book(decision), approvals.live(batch, decision)
        given = [each for each in live if not approvals.lapse(each, decision, book, batch.now)]
        # Its share of a cap was reserved under one authority, and no other can stand in for that.
        is_authorized = (result.verdict is Verdict.EXECUTE and _same_authority(batch, decision, result.authority)) or (
            result.verdict is Verdict.ROUTE_PROPOSE
            and result.quorum <= decision.quorum
            and result.needs_owner <= decision.needs_owner
            and approvals.suffice(decision, given)
        )
        screening.raise_if_new(batch, decision, checked.known.suspected)
        if _shows(batch, decision, expectation, checked.observation):
            batch.wait(decision, batch.now)
        elif is_authorized and not (result.paused or decision.blocked_by) and result.digest == decision.digest:
            send.dispatch(batch, checked, claim.start_attempt(batch, checked, precheck.store(batch, checked)))
        else:
            _keep_looking(batch, decision, checked.observation.started_at, checked.observation)


def _same_authority(batch: Batch, decision: Decision, authority: dict[str, Any] | None) -> bool:
    first = record.authority(batch, decision)
    return all((first or {}).get(name) == (authority or {}).get(name) for name in ("kind", "id"))


def _keep_looking(batch: Batch, decision: Decision, looked_at: datetime, seen: Observation) -> None:
    assert decision.deadline
    # Always twice, even if Sayso was down for all of the time allowed.
    if looked_at >= decision.deadline and decision.polls:
        for snapshot in seen.snapshots(decision.tenant_id):
            batch.insert(snapshot)
        decision.verification = {"checked_at": batch.now.isoformat(), "sources": seen.sources, "gave_up": True}
        no_sign = "The provider shows no sign of it, which does not prove that it never arrived."
        _give_up(batch, decision, seen.world.unreadable or no_sign)
    else:
        batch.wait(decision, backoff(batch, decision, first_s=1, longest_s=30))


def _give_up(batch: Batch, decision: Decision, why: str) -> None:
    batch.move(decision, State.FAILED_SAFE, "We cannot tell if this happened. Do not repeat it.", why)
    batch.escalate(decision, Escalation.Kind.UNKNOWN_OUTCOME, why)
