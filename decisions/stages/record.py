"""Record: seals each closing decision's receipt, in the transaction that closes it (I6)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from decisions import faults
from decisions.models import Attempt, Decision, Event, Precheck, Response
from decisions.snapshots import Snapshots
from org.compiled import Compiled, among
from policy import store
from receipts.canonical import digest
from receipts.chain import Entry, Personal, begin_sealing

if TYPE_CHECKING:
    from decisions.batch import Batch

PUBLIC_RESULT = ("outcome", "class", "quorum", "needs_owner", "authority", "route", "shadow")
_events = Compiled(lambda: Event.objects.filter(among("decision", "decisions")).order_by("id"))


@contextmanager
def sealing(batch: "Batch", closed: Sequence[Decision]) -> Iterator[None]:
    """Writes the receipts on entry and chains them on exit, so that no lock taken inside waits on the long part."""
    events: dict[UUID, list[Event]] = defaultdict(list)
    for event in _events(decisions=[each.id for each in closed]) if closed else ():
        events[event.decision_id].append(event)
    snapshots = batch.snapshots(sources for decision in closed for sources in _source_sets(batch, decision))
    entries = [
        # A decision's receipt has the decision's own id.
        Entry(each.tenant_id, "decision", _body(batch, each, events[each.id], snapshots), id=each.id, ref=each.id)
        for each in closed
    ]
    faults.reach("record.sealing")
    chain_up = begin_sealing([*entries, *batch.addenda], now=batch.now)
    yield
    chain_up()
    for decision in closed:
        decision.receipt_id = decision.id


def addendum(decision: Decision, kind: str, facts: dict[str, Any], *, private: dict[str, Any]) -> Entry:
    """A later fact about a closed decision, for the same chain."""
    body = {"decision_id": str(decision.id), **facts, "details": Personal(private, _about(decision))}
    return Entry(decision.tenant_id, kind, body, ref=decision.id)


def _about(decision: Decision) -> tuple[str, ...]:
    names = {"decision": decision.id, "target": decision.target, "person": decision.subject}
    return tuple(f"{kind}:{name}" for kind, name in names.items() if name)


def _source_sets(batch: "Batch", decision: Decision) -> list[dict[str, Any]]:
    return [*(row.sources for row in batch.prechecks.of(decision)), decision.verification.get("sources", {})]


def _body(batch: "Batch", decision: Decision, events: list[Event], snapshots: Snapshots) -> dict[str, Any]:
    about, prechecks = _about(decision), batch.prechecks.of(decision)
    book = batch.book(decision)
    if prechecks and prechecks[-1].revision != book.revision:
        book = store.rulebook(decision.tenant_id, prechecks[-1].revision)
    hashes = {source["hash"]: None for sources in _source_sets(batch, decision) for source in sources.values()}
    said = {name: getattr(decision, name) for name in ("action", "params", "intent", "case")}
    proposal = dict(decision.proposal)
    origin = proposal.pop("run", None)
    supplied = {"supplied_evidence": decision.supplied} if decision.supplied else {}
    derived = {name: getattr(decision, name) for name in ("target", "subject", "amount", "currency", "digest")}
    derived["input_hash"] = _input_hash(prechecks)
    return {
        "decision_id": str(decision.id),
        "state": str(decision.state),
        "created_at": _time(decision.created_at),
        "agent": {"id": str(decision.agent_id), "name": decision.agent.name},
        "action": _action(batch, decision),
        "class": str(decision.policy_class) or None,
        "data_snapshot": {"org_model_version": book.revision, "ruleset_version": book.ruleset.version},
        "proposal": Personal(said | proposal | supplied, about),
        **({"run": _run(origin, about)} if origin else {}),
        "details": Personal(derived | {"reasons": decision.reasons, "changes": decision.changes}, about),
        "plan_version": decision.plan_version,
        "after": [str(each) for each in decision.after],
        "compensates": None if decision.part else _id(decision.parent_id),
        **({"part_of": _id(decision.parent_id)} if decision.part else {}),
        "superseded_by": _id(decision.superseded_by_id),
        "edited_by": [str(each) for each in decision.editors],
        "snapshots": [Personal({"hash": each, "value": snapshots.by_hash[each]}, about) for each in hashes],
        "prechecks": [_precheck(row, about) for row in prechecks],
        "human": _human(batch, decision),
        "authority": authority(batch, decision),
        "attempts": [_attempt(attempt, about) for attempt in batch.attempts.of(decision)],
        "effect_key": str(decision.id),
        "verification": {
            "status": str(decision.finding) or None,
            "reported_by": decision.verification.get("reported_by"),
            "details": Personal(decision.verification, about) if decision.verification else None,
        },
        "undo_until": _time(decision.undo_until),
        "events": [
            {
                "at": _time(event.at),
                "kind": event.kind,
                "from": event.source or None,
                "person": _id(event.person_id),
            }
            for event in events
        ],
        "event_notes": Personal([event.note for event in events], about),
        "visibility": {"ic_readable": bool(decision.subject), "owner_readable": True},
    }


def _input_hash(prechecks: Sequence[Precheck]) -> str | None:
    """Of the records as they were first read, whatever later reads found."""
    first = next((row.sources for row in prechecks if row.sources), None)
    return digest({name: source["hash"] for name, source in first.items()}) if first else None


def _run(origin: dict[str, Any], about: tuple[str, ...]) -> dict[str, Any]:
    """Sayso's own word, unlike a `run_id` or `trigger` in the proposal."""
    public = {name: origin[name] for name in ("id", "data_snapshot", "freshness_ok")}
    details = {name: value for name, value in origin.items() if name not in public}
    return public | {"trigger": origin["trigger"]["kind"], "details": Personal(details, about)}


def _action(batch: "Batch", decision: Decision) -> dict[str, Any] | None:
    """None for a name that was never registered, which is the agent's text and stays with the proposal."""
    if not decision.action_version_id:
        return None
    action = batch.action(decision)
    written = action.definition
    return {
        "name": action.name,
        "version": action.version,
        "title": written.title,
        "mode": "cooperative" if action.is_cooperative else "enforced",
        "facts_from": ("agent" if decision.observed else None) if action.is_cooperative else "provider",
        "connection": written.connection,
        "expected_effect": list(written.expect),
        "compensator": written.compensator.as_json() if written.compensator else "irreversible",
        "display": {
            "amount": written.amount,
            "money": list(written.money),
            "visibility": written.visibility,
            "titles": {
                name: part["title"]
                for name, part in written.params.get("properties", {}).items()
                if isinstance(part, dict) and isinstance(part.get("title"), str)
            },
        },
        "fresh_for_s": written.fresh_for.total_seconds(),
        "redactions": written.sensitive,
    }


def authority(batch: "Batch", decision: Decision) -> dict[str, Any] | None:
    """On whose word the last attempt went out."""
    attempts = batch.attempts.of(decision)
    claims = (row for row in batch.prechecks.of(decision) if attempts and row.id == attempts[-1].precheck_id)
    return next((row.result["authority"] or {"kind": "approval"} for row in claims), None)


def _precheck(row: Precheck, about: tuple[str, ...]) -> dict[str, Any]:
    result = dict(row.result)
    public = {name: result.pop(name) for name in PUBLIC_RESULT}
    evaluations = result.pop("rule_evaluations")
    errors = {each["rule"]: each["error"] for each in evaluations if each["error"]}
    return {
        "id": str(row.id),
        "at": _time(row.at),
        "revision": row.revision,
        **public,
        "scores": _coarse(result["scores"]),
        # An error's text may quote a record.
        "rule_evaluations": [each | {"error": bool(each["error"])} for each in evaluations],
        "details": Personal(result | {"rule_errors": errors, "sources": row.sources, "inputs": row.inputs}, about),
    }


def _coarse(scores: dict[str, Any]) -> dict[str, Any]:
    """The figures stay with the personal details, since the amount and the people can be worked out from them."""
    if not scores:
        return {}
    return scores | {
        "blast_radius": {"band": scores["blast_radius"]["band"]},
        "novelty": {"first_of_kind": scores["novelty"]["first_of_kind"]},
    }


def _human(batch: "Batch", decision: Decision) -> dict[str, Any] | None:
    if not (decision.asked or decision.request_id or batch.responses.of(decision)):
        return None
    gate, responses = batch.book(decision).gate(decision.gate), batch.responses.of(decision)
    return {
        "gate": decision.gate or None,
        "gate_kind": gate.kind,
        "routed_to": [
            *(gate.first_groups or ["owners"]),
            *list(filter(None, (gate.backup, "the queue's owner")))[: decision.timeouts],
        ],
        "priority": f"P{decision.priority}",
        "time_budget": decision.time_budget | {"safe_at": _time(decision.safe_at)},
        "request": _id(decision.request_id),
        "quorum": decision.quorum,
        "quorum_met": any(response.used_at for response in responses),
        "responses": [_response(response, _about(decision)) for response in responses],
    }


def _response(response: Response, about: tuple[str, ...]) -> dict[str, Any]:
    person = response.person
    return {
        "response": str(response.kind),
        "person": str(person.id),
        "who": Personal({"name": person.name, "email": person.email}, (f"person:{person.email}",)),
        "roles": response.roles,
        "on_behalf_of": _id(response.on_behalf_of_id),
        "channel": str(response.channel),
        "adjudicates": response.adjudicates,
        **{name: _time(getattr(response, name)) for name in ("at", "expires_at", "used_at", "voided_at")},
        "details": Personal({"digest": response.digest, "reason": response.reason}, about),
    }


def _attempt(attempt: Attempt, about: tuple[str, ...]) -> dict[str, Any]:
    return {
        "number": attempt.number,
        "precheck": str(attempt.precheck_id),
        "started_at": _time(attempt.started_at),
        "ended_at": _time(attempt.ended_at),
        "outcome": "skipped_already_true" if attempt.skipped else str(attempt.outcome),
        "reported": attempt.reported,
        "status": attempt.status,
        "details": Personal({"detail": attempt.detail, "reply": attempt.reply}, about),
    }


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def _id(value: UUID | None) -> str | None:
    return str(value) if value else None
