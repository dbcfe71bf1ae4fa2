"""Runs of agents inside Sayso, with all that is needed to go on after a crash and to replay them."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from decisions.models.decision import Decision
from org.models import Agent, Person, Tenant
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.models import Receipt


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        READING = "reading"
        THINKING = "thinking"
        ACTING = "acting"
        NO_ACTION = "no_action"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    key = models.CharField(max_length=64)  # of the occasion, so that a repeat starts nothing
    kind = models.CharField(max_length=16)
    trigger = ExactJSONField()  # an Occasion
    urgent = models.BooleanField(default=False)
    asked_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    confidential = models.BooleanField(default=False)  # it is about a matter that only a person decides
    cause = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    lineage = ArrayField(models.CharField(max_length=100))  # the agents of the runs that led to it, and its own

    # Pinned when it starts.
    started_at = models.DateTimeField(null=True)
    revision = models.PositiveIntegerField(default=0)
    ruleset_version = models.PositiveIntegerField(default=0)
    org_model_version = models.PositiveIntegerField(default=0)
    roster = models.CharField(max_length=64, default="")  # the snapshot of `people` and `manager`

    findings = ExactJSONField(default=dict)  # signals_hash, passed_over, function_outputs and doubts
    thought = ExactJSONField(null=True)
    problems = ExactJSONField(default=list)  # expressions that failed for one item

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    deferred = models.BooleanField(default=False)
    reason = models.TextField(default="")  # why it is deferred, or how it ended
    next_action_at = models.DateTimeField(null=True)
    lease = models.UUIDField(null=True)  # set while a worker's errand is out; it ends at next_action_at
    setbacks = models.PositiveIntegerField(default=0)  # failed reads, or turns of a model, in a row
    errors = models.PositiveIntegerField(default=0)  # Sayso's own
    closed_at = models.DateTimeField(null=True)
    receipt = models.OneToOneField(Receipt, models.PROTECT, null=True, related_name="+")
    erased_at = models.DateTimeField(null=True)
    struck_at = models.DateTimeField(null=True)  # when someone whom it only names was struck out of it

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_run", fields=["agent", "key"]),
            models.CheckConstraint(name="closed_run_has_receipt", condition=Q(closed_at=None) | ~Q(receipt=None)),
        ]
        indexes = [
            models.Index(name="run_due", fields=["next_action_at"], condition=Q(next_action_at__isnull=False)),
            models.Index(name="run_recent", fields=["tenant", "-id"]),
            models.Index(name="run_open", fields=["tenant", "agent", "state"], condition=Q(closed_at=None)),
        ]

    @property
    def pins(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("revision", "ruleset_version", "org_model_version")}


class RunRead(models.Model):
    run = models.ForeignKey(Run, models.PROTECT, related_name="reads", db_index=False)
    name = models.CharField(max_length=100)
    place = models.PositiveIntegerField()  # in the list of a read with `each`
    path = models.TextField()  # blank if it could not be worked out for this item
    about = models.TextField(default="")
    hash = models.CharField(max_length=64)
    fetched_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_run_read", fields=["run", "name", "place"])]


class RaisedSignal(models.Model):
    run = models.ForeignKey(Run, models.PROTECT, related_name="signals")
    key = models.CharField(max_length=64)  # of the agent, kind and subject
    quiet_until = models.DateTimeField()
    practice = models.BooleanField()  # raised under SHADOW, so it silences no later run that is live
    signal = ExactJSONField()  # as CEL sees it
    item = ExactJSONField(null=True)

    class Meta:
        indexes = [models.Index(name="signal_memory", fields=["key", "quiet_until"])]


class Pursuit(models.Model):
    """One playbook entry at work on one signal; or, with neither, what a model proposed."""

    class Outcome(models.TextChoices):
        SUCCEEDED = "succeeded"
        NOTHING_TO_DO = "nothing_to_do"
        FAILED = "failed"
        NONE_LEFT = "none_left"
        STOPPED = "stopped"

    run = models.ForeignKey(Run, models.PROTECT, related_name="pursuits")
    signal = models.ForeignKey(RaisedSignal, models.PROTECT, null=True, related_name="pursuits")
    play = models.PositiveSmallIntegerField(default=0)
    candidates = ExactJSONField(null=True)
    candidate = models.PositiveSmallIntegerField(default=0)
    step = models.PositiveSmallIntegerField(default=0)  # the next to consider
    due = models.BooleanField(default=True)
    outcome = models.CharField(max_length=16, choices=Outcome, default="")


class StepTaken(models.Model):
    pursuit = models.ForeignKey(Pursuit, models.PROTECT, related_name="steps")
    candidate = models.PositiveSmallIntegerField()
    step = models.PositiveSmallIntegerField()
    at = models.DateTimeField()
    previous = ExactJSONField(null=True)
    proposal = ExactJSONField()
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")  # or its latest edit
    handed_to = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)
    awaited = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="step_taken_once", fields=["pursuit", "candidate", "step"])]
        indexes = [models.Index(name="step_awaited", fields=["decision"], condition=Q(awaited=True))]

    @property
    def succeeded(self) -> bool:
        return self.decision.succeeded if self.decision else self.handed_to_id is not None


class Timetable(models.Model):
    """What a tenant's agents wait for by the clock, as of one revision."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="timetable")
    revision = models.PositiveIntegerField(default=0)
    ticks = ExactJSONField(default=dict)  # the next of each cadence
    next_at = models.DateTimeField(null=True)
    escalations_since = models.DateTimeField(null=True)  # None: no agent listens for them


class Noticed(models.Model):
    """An event or an escalation that has had its turn to start runs. Kept for good, since some events sign no time."""

    id = models.UUIDField(primary_key=True)
    at = models.DateTimeField()
