from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from decisions import invariants
from decisions.states import NEXT, SUCCEEDED, Finding, State
from org.models import Agent, Person, Tenant
from policy.models import ActionVersion
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.models import Receipt
from receipts.triggers import append_only


class Decision(models.Model):
    """One proposal on its way through the pipeline. Only `decisions.batch` changes its state."""

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    action = models.TextField()
    params = ExactJSONField()
    intent = models.TextField()
    case = models.TextField(default="")
    after = ArrayField(models.UUIDField(), default=list)
    proposal = ExactJSONField(default=dict)  # the rest of what the agent said, verbatim
    repeat_hash = models.CharField(max_length=64)  # of the tenant, action and params
    fingerprint = models.CharField(max_length=64)  # of those, the agent and the case
    parent = models.OneToOneField("self", models.PROTECT, null=True, related_name="compensator")
    editors = ArrayField(models.UUIDField(), default=list)

    # From the latest pre-check.
    precheck = models.ForeignKey("Precheck", models.PROTECT, null=True, related_name="+", db_index=False)
    action_version = models.ForeignKey(ActionVersion, models.PROTECT, null=True, related_name="+", db_index=False)
    policy_class = models.CharField(max_length=16, default="")
    digest = models.CharField(max_length=64, default="")
    quorum = models.PositiveSmallIntegerField(default=1)
    needs_owner = models.BooleanField(default=False)
    gate = models.TextField(default="")
    target = models.TextField(default="")
    amount = models.BigIntegerField(default=0)
    currency = models.CharField(max_length=3, default="")
    subject = models.TextField(default="")
    scores = ExactJSONField(default=dict)
    changes = ExactJSONField(default=list)
    read_at = models.DateTimeField(null=True)

    state = models.CharField(max_length=20, choices=State, default=State.PROPOSED)
    reasons = ExactJSONField(default=list)
    moved_at = models.DateTimeField()
    deadline = models.DateTimeField(null=True)  # of the present state
    next_action_at = models.DateTimeField(null=True)
    lease = models.UUIDField(null=True)  # set while a worker's call is out; it ends at next_action_at
    polls = models.PositiveIntegerField(default=0)  # in the present state
    errors = models.PositiveIntegerField(default=0)  # Sayso's own, in the present state
    timeouts = models.PositiveSmallIntegerField(default=0)
    returns = models.PositiveSmallIntegerField(default=0)  # to the gate, because the digest changed
    hold_until = models.DateTimeField(null=True)
    undo_until = models.DateTimeField(null=True)
    uncertain = models.BooleanField(default=False)  # an attempt has been UNKNOWN
    finding = models.CharField(max_length=20, choices=Finding, default="")
    verification = ExactJSONField(default=dict)
    overruled_at = models.DateTimeField(null=True)  # when a person rejected or undid it
    superseded_by = models.OneToOneField("self", models.PROTECT, null=True, related_name="supersedes")
    closed_at = models.DateTimeField(null=True)
    receipt = models.OneToOneField(Receipt, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = invariants.DECISION_CONSTRAINTS
        triggers = invariants.DECISION_TRIGGERS
        indexes = [
            models.Index(name="decision_due", fields=["next_action_at"], condition=Q(next_action_at__isnull=False)),
            models.Index(name="decision_recent", fields=["tenant", "-id"]),
            models.Index(name="decision_open", fields=["tenant", "state", "deadline"], condition=Q(closed_at=None)),
            models.Index(name="decision_waiting", fields=["tenant", "target"], condition=Q(state=State.READY)),
            models.Index(
                name="decision_repeats",
                fields=["repeat_hash", "closed_at"],
                condition=Q(closed_at__isnull=False),
            ),
            models.Index(
                name="decision_overruled",
                fields=["tenant", "target", "overruled_at"],
                condition=Q(overruled_at__isnull=False),
            ),
            GinIndex(name="decision_dependents", fields=["after"], condition=Q(closed_at=None) & ~Q(after=[])),
        ]

    @property
    def closed(self) -> bool:
        return self.state not in NEXT

    @property
    def is_undo(self) -> bool:
        """A compensator that a person asked for, after its parent had closed."""
        return self.parent_id is not None and "undone_by" in self.proposal

    @property
    def succeeded(self) -> bool:
        return self.state in SUCCEEDED or (self.closed and self.finding == Finding.SAID_APPLIED)


class ProposalKey(models.Model):
    """An agent's `Idempotency-Key`."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    key = models.CharField(max_length=255)
    body_hash = models.CharField(max_length=64)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="proposal_key", fields=["agent", "key"])]


class Event(models.Model):
    """One line of a decision's history. A move has the kind `decision.<state>`."""

    decision = models.ForeignKey(Decision, models.PROTECT, related_name="events")
    at = models.DateTimeField()
    kind = models.CharField(max_length=40)
    source = models.CharField(max_length=20, default="")  # the state that it left
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    note = models.TextField(default="")

    class Meta:
        triggers = append_only()


class Snapshot(models.Model):
    """A record as a provider gave it, stored once for each tenant and content."""

    hash = models.CharField(max_length=64, primary_key=True)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    value = ExactJSONField()

    class Meta:
        triggers = append_only()


class Precheck(models.Model):
    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="prechecks")
    at = models.DateTimeField()
    revision = models.PositiveIntegerField()
    verdict = models.CharField(max_length=16)
    policy_class = models.CharField(max_length=16)
    digest = models.CharField(max_length=64)
    quorum = models.PositiveSmallIntegerField()
    sources = ExactJSONField()  # each read's path, snapshot hash and time, by name
    inputs = ExactJSONField()
    result = ExactJSONField()

    class Meta:
        triggers = append_only()


class Response(models.Model):
    class Kind(models.TextChoices):
        APPROVE = "approve"
        REJECT = "reject"
        EDIT = "edit"
        UNDO = "undo"
        NOW = "now"

    class Channel(models.TextChoices):
        BROWSER = "browser"
        API = "api"

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="responses")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    roles = ArrayField(models.CharField(max_length=16))  # at that time
    kind = models.CharField(max_length=20, choices=Kind)
    channel = models.CharField(max_length=16, choices=Channel)
    digest = models.CharField(max_length=64)
    reason = models.TextField(default="")
    at = models.DateTimeField()
    adjudicates = models.BooleanField(default=False)
    # Of an approval.
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    voided_at = models.DateTimeField(null=True)


class Attempt(models.Model):
    """One sending of a write. It is committed before anything is sent."""

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="attempts", db_index=False)
    number = models.PositiveSmallIntegerField()
    precheck = models.ForeignKey(Precheck, models.PROTECT, related_name="+", db_index=False)
    before = ExactJSONField()  # the sources read at the claim
    already_true = models.BooleanField(default=False)  # `expect` held before the write
    skipped = models.BooleanField(default=False)  # so nothing was sent
    claim_id = models.TextField(default="")
    started_at = models.DateTimeField()
    key_honoured_until = models.DateTimeField(null=True)

    outcome = models.CharField(max_length=16, default="")  # blank while it is out
    reported = models.BooleanField(default=False)  # by whoever sent it; otherwise presumed from silence
    retryable = models.BooleanField(default=False)
    retry_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    status = models.PositiveSmallIntegerField(null=True)
    detail = models.TextField(default="")
    reply = ExactJSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="attempt_number", fields=["decision", "number"])]
        triggers = invariants.ATTEMPT_TRIGGERS


class TargetHold(models.Model):
    """The one decision that may write to a target."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    target = models.TextField()
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_holder", fields=["tenant", "target"])]


class Escalation(models.Model):
    """An item on /attention."""

    class Kind(models.TextChoices):
        UNKNOWN_OUTCOME = "unknown_outcome"
        KEEPS_CHANGING = "keeps_changing"
        REPAIR = "repair"
        DISAGREEMENT = "disagreement"
        OVERDUE = "overdue"
        ANOMALY = "anomaly"
        STUCK = "stuck"

    LEVELS = {
        Kind.UNKNOWN_OUTCOME: "E2",
        Kind.KEEPS_CHANGING: "E2",
        Kind.REPAIR: "E2",
        Kind.DISAGREEMENT: "E3",
        Kind.OVERDUE: "E3",
        Kind.ANOMALY: "E4",
        Kind.STUCK: "E5",
    }

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="escalations")
    kind = models.CharField(max_length=20, choices=Kind)
    summary = models.TextField()
    opened_at = models.DateTimeField()
    settled_at = models.DateTimeField(null=True)
    settled_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    resolution = models.CharField(max_length=20, default="")
    note = models.TextField(default="")

    class Meta:
        indexes = [models.Index(name="escalation_open", fields=["tenant", "opened_at"], condition=Q(settled_at=None))]

    @property
    def level(self) -> str:
        return self.LEVELS[self.Kind(self.kind)]
