from django.db import models
from django.db.models import Q

from decisions.models.decision import Decision
from org.models import Person, Tenant
from receipts.columns import ordered_uuid


class Escalation(models.Model):
    """An item on /attention."""

    class Kind(models.TextChoices):
        TIME_CRITICAL = "time_critical"
        UNKNOWN_OUTCOME = "unknown_outcome"
        KEEPS_CHANGING = "keeps_changing"
        REPAIR = "repair"
        HUMAN_REQUEST = "human_request"
        DISAGREEMENT = "disagreement"
        OVERDUE = "overdue"
        ANOMALY = "anomaly"
        SECURITY = "security"
        NO_EVIDENCE = "no_evidence"
        TOO_SLOW = "too_slow"
        TOOL_FAILURE = "tool_failure"
        STUCK = "stuck"
        EFFECT_GONE = "effect_gone"
        NO_RECEIPT = "no_receipt"
        IN_DOUBT = "in_doubt"
        # These are about the tenant, and have no decision.
        RULE_ERROR = "rule_error"
        BUDGET = "budget"
        OUTREACH_CAP = "outreach_cap"
        OUTAGE = "outage"
        CLAMP = "clamp"
        DRIFT = "drift"
        NEW_SHAPE = "new_shape"
        MISSED_CADENCE = "missed_cadence"
        NO_CANDIDATE = "no_candidate"
        RUN_FAILED = "run_failed"
        RESTORED = "restored"

    LEVELS: dict[str, str] = {
        Kind.TIME_CRITICAL: "E1",
        Kind.TOO_SLOW: "E1",
        Kind.MISSED_CADENCE: "E1",
        Kind.NO_CANDIDATE: "E1",
        Kind.RUN_FAILED: "E2",
        Kind.RESTORED: "E1",
        Kind.IN_DOUBT: "E2",
        Kind.NO_EVIDENCE: "E2",
        Kind.TOOL_FAILURE: "E2",
        Kind.UNKNOWN_OUTCOME: "E2",
        Kind.KEEPS_CHANGING: "E2",
        Kind.REPAIR: "E2",
        Kind.EFFECT_GONE: "E2",
        Kind.NO_RECEIPT: "E2",
        Kind.HUMAN_REQUEST: "E2",
        Kind.DISAGREEMENT: "E3",
        Kind.OVERDUE: "E3",
        Kind.ANOMALY: "E4",
        Kind.SECURITY: "E4",
    }

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="escalations")
    run = models.ForeignKey("Run", models.PROTECT, null=True, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=Kind)
    # So that an item with no decision is raised once. Security items of the same case and text share one while open.
    key = models.TextField(default="")
    addressee = models.TextField(default="")  # an email or a group. Blank: the owners
    summary = models.TextField()
    opened_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True)
    settled_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    resolution = models.CharField(max_length=20, default="")
    note = models.TextField(default="")

    class Meta:
        indexes = [models.Index(name="escalation_open", fields=["tenant", "opened_at"], condition=Q(settled_at=None))]
        constraints = [
            models.UniqueConstraint(
                name="one_open_alert", fields=["tenant", "kind", "key"], condition=Q(settled_at=None, decision=None)
            )
        ]

    @property
    def is_shared(self) -> bool:
        return self.kind == self.Kind.SECURITY and bool(self.key and self.decision_id)

    @property
    def level(self) -> str:
        return self.LEVELS.get(self.kind, "E5")
