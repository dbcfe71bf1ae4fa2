"""A group message: authorized once, then sent as one decision for each recipient, so that each is tracked."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from connectors.interface import Outcome
from decisions.batch import Batch
from decisions.models import Attempt, Decision, Escalation
from decisions.stages import waiting
from decisions.stages.observe import ask_of
from decisions.stages.precheck import Checked
from decisions.stages.propose import draft
from decisions.states import Finding, Part, State
from policy.effects import Expectation
from policy.expressions import FOR_CORRECTION, ExpressionError, expression

RETRY_AFTER = timedelta(seconds=30)
LAST_TRY_AFTER = timedelta(hours=1)
# A member's closing wakes its group. This is in case that was missed.
POLL = timedelta(seconds=15)


def dispatch(batch: Batch, checked: Checked, attempt: Attempt) -> None:
    group, described = checked.decision, checked.result.description
    assert described
    attempt.outcome, attempt.reported, attempt.ended_at = Outcome.PENDING, True, batch.now
    attempt.detail = f"It goes to {len(described.members):,} recipients, one by one."
    batch.save(attempt)
    batch.move(group, State.VERIFYING, attempt.detail, due=batch.now + POLL)
    for recipient, params in described.members.items():
        _open_member(batch, group, recipient, params)


def _open_member(batch: Batch, group: Decision, to: str, params: dict[str, Any], **said: Any) -> None:
    each = batch.action(group).definition.each
    assert each
    proposal = {"action": each.action, "params": params, "intent": group.intent, "case": group.case, "recipient": to}
    batch.open(draft(group.agent, proposal | said, parent_id=group.id, part=Part.MEMBER))


def _later(batch: Batch, wait: timedelta) -> dict[str, str]:
    return {"not_before": (batch.now + wait).isoformat()}


def follow(batch: Batch, groups: Sequence[Decision]) -> None:
    """A member whose outcome is unknown stays open, and so does its group: nobody is sent it twice."""
    members = Decision.objects.filter(parent__in=groups, part=Part.MEMBER)
    unfinished = set(members.filter(closed_at=None).values_list("parent", flat=True))
    latest: dict[UUID | None, dict[str, Decision]] = defaultdict(dict)
    for member in members.exclude(parent__in=unfinished).order_by("created_at"):
        latest[member.parent_id][member.proposal["recipient"]] = member
    for group in groups:
        failed = [each for each in latest[group.id].values() if _may_be_sent_again(group, each)]
        untried = [each for each in failed if "not_before" not in each.proposal]
        for each in untried:
            _open_member(batch, group, each.proposal["recipient"], each.params, **_later(batch, RETRY_AFTER))
        if untried or group.id in unfinished:
            batch.wait(group, batch.now + POLL)
        else:
            _conclude(batch, group, latest[group.id], failed)


def _may_be_sent_again(group: Decision, member: Decision) -> bool:
    return member.state == State.FAILED and not member.uncertain and group.may_send_more


def _conclude(batch: Batch, group: Decision, members: dict[str, Decision], failed: list[Decision]) -> None:
    reached = {to: each for to, each in members.items() if each.succeeded}
    missed = [to for to in members if to not in reached]
    results = _results(reached)
    attempt = batch.attempts.of(group)[-1]
    attempt.reply = {"recipients": results}
    batch.save(attempt)
    group.verification = {
        "checked_at": batch.now.isoformat(),
        "sources": attempt.before,
        "changes": [],
        "problems": [f"It did not reach {to}" for to in missed[:20]],
        "is_ours": True,
        "recipients": [{"to": to, "decision": str(each.id), "state": each.state} for to, each in members.items()],
    }
    if not missed:
        is_confirmed = all(each.state == State.VERIFIED for each in members.values())
        group.finding = Finding.VERIFIED if is_confirmed else ""
        said = "It reached" if is_confirmed else "The provider accepted it for"
        state = State.VERIFIED if is_confirmed else State.ACKNOWLEDGED
        before = batch.records(group)
        expectation = Expectation(batch.action(group), ask_of(group), group.amount, before, batch.now)
        batch.move(group, state, f"{said} every recipient.", due=expectation.outcome_due(before, attempt.reply))
        return

    group.finding = Finding.MISMATCH
    for each in failed:
        _open_member(batch, group, each.proposal["recipient"], each.params, **_later(batch, LAST_TRY_AFTER), last=True)
    why = f"It reached {len(reached):,} of {len(members):,} recipients."
    reasons = [why, *([f"Sayso tries {len(failed):,} of the rest once more in an hour."] if failed else [])]
    if _correct(batch, group, results, missed):
        batch.move(group, State.COMPENSATING, *reasons, "Those whom it reached are being told.", due=batch.now + POLL)
    else:
        batch.move(group, State.REPAIR_ESCALATED, *reasons)
    # An alert of its own, which outlasts the group's later moves.
    batch.alert_about(group, Escalation.Kind.TIME_CRITICAL if waiting.needed_by(group) else Escalation.Kind.REPAIR, why)


def _results(reached: dict[str, Decision]) -> dict[str, Any]:
    attempts = Attempt.objects.filter(decision__in=reached.values()).order_by("number")
    replies = dict(attempts.values_list("decision", "reply"))
    return {to: each.verification.get("looked_up") or replies.get(each.id) for to, each in reached.items()}


def _correct(batch: Batch, group: Decision, results: dict[str, Any], missed: list[str]) -> bool:
    each = batch.action(group).definition.each
    if not (each and each.correction and results and group.may_send_more):
        return False
    source, ask = expression(each.correction.params, FOR_CORRECTION), ask_of(group)
    known = {"world": batch.records(group), "amount": group.amount, "missed": missed}
    try:
        wanted = [source.value(ask.scope(**known, recipient=to, result=result), dict) for to, result in results.items()]
    except ExpressionError as error:
        group.verification["problems"].append(f"No correction could be worked out: {error}")
        return False
    proposal = {"action": each.correction.action, "intent": "Say whom the message did not reach.", "case": group.case}
    drafts = (draft(group.agent, proposal | {"params": one}, parent_id=group.id, part=Part.NOTICE) for one in wanted)
    for correction in {one.fingerprint: one for one in drafts}.values():
        batch.open(correction)
    return True
