from decisions.models.attention import Escalation
from decisions.models.decision import Decision, ProposalKey
from decisions.models.disputes import Dispute, DisputeEntry
from decisions.models.erasure import Erasure, LegalHold
from decisions.models.gateway import Catalog, Undelivered
from decisions.models.learning import Label, ShapeDay, SharedCurve, TrackRecord
from decisions.models.limits import Breaker, Charge, Meter, TargetHold
from decisions.models.memory import FactReader, FactUse
from decisions.models.people import DataAccess, HumanRequest
from decisions.models.privacy import Incident, Look, Mention
from decisions.models.provider_checks import Discrepancy, ProviderCheck
from decisions.models.review import GatePace, Intervention, Question, SpotCheck
from decisions.models.runs import Noticed, Pursuit, RaisedSignal, Run, RunRead, StepTaken, Timetable
from decisions.models.trail import Attempt, Event, Precheck, Response, Snapshot

__all__ = [
    "Attempt",
    "Breaker",
    "Catalog",
    "Charge",
    "DataAccess",
    "Decision",
    "Discrepancy",
    "Dispute",
    "DisputeEntry",
    "Erasure",
    "Escalation",
    "Event",
    "FactReader",
    "FactUse",
    "GatePace",
    "HumanRequest",
    "Incident",
    "Intervention",
    "Label",
    "LegalHold",
    "Look",
    "Mention",
    "Meter",
    "Noticed",
    "Precheck",
    "ProposalKey",
    "ProviderCheck",
    "Pursuit",
    "Question",
    "RaisedSignal",
    "Response",
    "Run",
    "RunRead",
    "ShapeDay",
    "SharedCurve",
    "Snapshot",
    "SpotCheck",
    "StepTaken",
    "TargetHold",
    "Timetable",
    "TrackRecord",
    "Undelivered",
]
