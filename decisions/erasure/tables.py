"""Every table of this package and of those below it: where it keeps personal values, or that it keeps none."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q
from django.utils import timezone

from connectors.models import Connection
from connectors.records import models as records
from decisions import history, models, veils
from decisions.erasure.places import STRUCK, Catalogue, Place, Row, Unsettled
from decisions.erasure.whom import GONE
from org import models as org
from policy import models as policy
from receipts import models as receipts

SAID = "Its details were erased."


def _remembered(column: str) -> Callable[[Row], str]:
    """For a day, a repeat of what ran or was overruled must still go to a person."""

    def left(row: Row) -> str:
        since = timezone.now() - history.MEMORY
        times = [row["overruled_at"]] if column == "target" else [row["overruled_at"], row["closed_at"]]
        return veils.veiled(row[column]) if row[column] and any(at and at > since for at in times) else ""

    return left


def _bare_trigger(row: Row) -> dict[str, Any]:
    trigger = row["trigger"]
    level = {"level": trigger["data"]["level"]} if row["kind"] == "escalation" else {}
    return trigger | {"ref": "", "sender": "", "text": "", "data": level}


def _is_open(row: Row) -> bool:
    return row["closed_at"] is None


DECISION = Place(
    models.Decision,
    {
        "action": lambda row: row["action"] if row["action_version_id"] else GONE,  # or it is the agent's own text
        **dict.fromkeys(("case", "digest", "subject", "assignee"), ""),
        **{column: {} for column in ("params", "proposal", "route", "scores", "review", "time_budget", "verification")},
        **{column: [] for column in ("named", "changes", "supplied", "cleared")},
        **{column: _remembered(column) for column in ("repeat_hash", "fingerprint", "target")},
        "intent": SAID,
        "reasons": [SAID],
        "observed": None,
    },
    plain="policy_class gate currency blocked_by outcome",
    decision="pk",
    records=("observed",),
    snapshots="verification",
    unsettled=Unsettled(_is_open, "It is still open. Answer it, stop it or settle it, or let it finish."),
)

_OF_DECISIONS = (
    DECISION,
    Place(
        models.ProposalKey,
        {"key": lambda row: veils.spent(row["agent_id"], row["key"]) if row["body_hash"] else row["key"]}
        | {"body_hash": ""},
        decision="decision",
    ),
    Place(models.Undelivered, {"fingerprint": lambda row: veils.veiled(row["fingerprint"])}, decision="decision"),
    Place(models.Event, {"note": ""}, plain="kind source", decision="decision"),
    Place(
        models.Precheck,
        {"digest": "", "sources": {}, "inputs": {}, "result": {}},
        plain="verdict policy_class",
        decision="decision",
        snapshots="sources",
        digests=("digest", "result"),
    ),
    Place(models.Response, {"digest": "", "reason": ""}, plain="roles", decision="decision"),
    Place(
        models.Attempt,
        {"before": {}, "claim_id": "", "detail": "", "reply": None},
        plain="outcome",
        decision="decision",
        records=("reply",),
        snapshots="before",
    ),
    Place(
        models.Intervention,
        {"case": "", "target": "", "text": ""},
        decision="decision",
        deleted=True,
        unsettled=Unsettled(
            lambda row: row["kind"] == models.Intervention.Kind.TAKEOVER and not row["ended_at"],
            "Someone has taken its case over. Hand that back, on Attention.",
        ),
    ),
    Place(
        models.Discrepancy,
        {"name": STRUCK, "effect": STRUCK, "summary": SAID},  # the provider's ids keep it from being raised again
        plain="connection",
        decision="decision",
    ),
    Place(models.Question, {"text": SAID, "answer": ""}, plain="gate", decision="decision"),
    Place(models.SpotCheck, {"note": ""}, plain="gate", decision="decision", deleted=lambda row: not row["outcome"]),
    Place(
        models.Escalation,
        {"key": STRUCK, "addressee": "", "summary": SAID, "note": ""},
        plain="resolution",
        decision="decision",
        run="run",
        noun="Items on Attention",
        alone=Q(decision=None, run=None),
        aged="settled_at",
        unsettled=Unsettled(lambda row: not row["settled_at"], "An item on Attention concerns them. Settle it."),
    ),
)

_OF_RUNS = (
    Place(
        models.Run,
        {"trigger": _bare_trigger, "roster": "", "findings": {}, "thought": None, "problems": [], "reason": SAID},
        plain="key kind lineage",
        run="pk",
        records=("findings",),
        snapshots="roster",
        digests=("findings", "thought"),
        unsettled=Unsettled(_is_open, "It is still under way. Settle its decisions, or let it finish."),
    ),
    Place(models.RunRead, {"path": "", "about": "", "hash": ""}, "name", run="run", deleted=True, snapshots="hash"),
    Place(
        models.RaisedSignal,
        {
            "key": lambda row: veils.veiled(row["key"]) if row["key"] and row["quiet_until"] > timezone.now() else "",
            "signal": lambda row: row["signal"] | {"subject": GONE, "about": "", "since": None, "evidence": {}},
            "item": None,
        },
        run="run",
        records=("item",),
    ),
    Place(models.Pursuit, {"candidates": None}, run="run", records=("candidates",)),
    Place(models.StepTaken, {"previous": None, "proposal": {"intent": SAID}}, run="pursuit__run"),
)

_OF_PEOPLE = (
    Place(
        models.HumanRequest,
        {"text": SAID},
        "action",
        decision="packet",
        noun="Requests",
        whose=("person_id",),
        aged="at",
    ),
    Place(
        models.DataAccess,
        {"target": "", "subject": "", "purpose": SAID},
        plain="action",
        decision="receipt",
        noun="Records of what agents read",
        whose=("subject", "target"),
        aged="at",
    ),
    Place(
        models.Look,
        {"subject": STRUCK, "operator": STRUCK},
        plain="why",
        noun="Records of who looked",
        whose=("subject",),
        aged="at",
        deleted=True,
    ),
    Place(
        models.Incident,
        {"reason": SAID, "case": GONE, "subject": GONE},  # a blank would widen its scope
        noun="Incidents",
        whose=("subject",),
        aged="expires_at",
    ),
    Place(
        models.Dispute,
        {},
        noun="Disputes",
        whose=("person_id",),
        aged="closed_at",
        deleted=True,
        unsettled=Unsettled(lambda row: row["state"] == models.Dispute.State.OPEN, "Answer their open dispute."),
    ),
    Place(
        org.Fact,
        {"text": SAID, "source": GONE, "retraction_note": "", "written_by": STRUCK, "withheld": True},
        plain="key retraction_key",
        noun="Facts",
        is_disputable=True,
        whose=("person_id",),
        aged="written_at",
    ),
    Place(models.DisputeEntry, {"text": STRUCK}, noun="Answers to disputes", tenant="dispute__tenant"),
    Place(
        records.RecordChange,
        {"record": STRUCK, "reason": "", "request": ""},
        plain="summary key reply",
        decision="key",
        noun="Changes to the org model and ledger",
        whose=("record",),
        aged="at",
    ),
    Place(records.OrgVersion, {"name": STRUCK, "fields": None}, "collection undoes", noun="Org model", whose=("name",)),
    Place(records.Envelope, {"title": STRUCK}, plain="name currency", noun="Ledger"),
    Place(
        records.LedgerEntry,
        {"memo": GONE, "reference": ""},
        plain="approval_key",
        noun="Ledger",
        tenant="envelope__tenant",
        whose=("requested_by_id",),
    ),
)

_PAST = "Earlier set-ups"
_OF_THE_SET_UP = (
    Place(policy.Activation, {"setting": STRUCK, "file": STRUCK}, noun=_PAST, records=("file",)),
    Place(policy.ActionVersion, {"definition": STRUCK, "hash": STRUCK}, "name", noun=_PAST, digests=("hash",)),
    Place(policy.RulesetVersion, {"rules": STRUCK, "hash": STRUCK}, noun=_PAST, digests=("hash",)),
    Place(policy.Switch, {"reason": STRUCK}, plain="name", noun="Reasons for a switch"),
    Place(Connection, {"settings": STRUCK}, plain="name kind secrets", noun=_PAST, alone=Q(active=False)),
    Place(
        receipts.Destination,
        {"address": STRUCK, "detail": STRUCK},
        plain="sent",
        noun="Places that checkpoints go to",
        unsettled=Unsettled(lambda row: True, "Checkpoints are mailed to them. Remove that address, on Audit."),
    ),
    Place(receipts.ChainCheck, {"kept": STRUCK}, plain="fault", noun="Pasted checkpoints"),
)

CATALOGUE = Catalogue(
    places=(*_OF_DECISIONS, *_OF_RUNS, *_OF_PEOPLE, *_OF_THE_SET_UP),
    apart=(
        *(models.Snapshot, receipts.Disclosure, receipts.Term, models.Mention),
        *(org.Person, org.Login, org.Token, models.Meter, models.Charge, models.Erasure, models.LegalHold),
        models.TargetHold,  # only an open decision has one
    ),
    free=(
        *(org.Tenant, org.Team, org.Agent, policy.DraftAction, policy.Signature, policy.Revocation),
        policy.Restore,
        *(receipts.Receipt, receipts.ChainHead, receipts.Checkpoint, receipts.Handover, receipts.Unsigned),
        *(
            receipts.Bookmark,
            models.Breaker,
            models.Catalog,
            models.GatePace,
            models.ProviderCheck,
            models.Timetable,
            models.Noticed,
        ),
        *(models.TrackRecord, models.Label, models.ShapeDay, models.SharedCurve, models.FactReader, models.FactUse),
    ),
)
