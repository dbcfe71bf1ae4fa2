"""What a decision gathers on its way, all of which goes into its receipt."""

from datetime import datetime
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models

from decisions import invariants
from decisions.models.decision import Decision
from org.models import Person, Tenant
from org.quick import QuickModel
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.triggers import erasable

_TENANT_IF_MARKED = """(
    SELECT tenant_id FROM decisions_decision WHERE id = OLD.decision_id AND coalesce(erased_at, struck_at) IS NOT NULL
)"""


class Event(QuickModel):
    """One line of a decision's history. A move has the kind `decision.<state>`."""

    decision = models.ForeignKey(Decision, models.PROTECT, related_name="events")
    at = models.DateTimeField()
    kind = models.CharField(max_length=40)
    source = models.CharField(max_length=20, default="")  # the state that it left
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    note = models.TextField(default="")

    class Meta:
        triggers = erasable("note", tenant=_TENANT_IF_MARKED)


class Snapshot(QuickModel):
    """A record as a provider gave it, stored once for each tenant and content."""

    hash = models.CharField(max_length=64, primary_key=True)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    value = ExactJSONField()

    class Meta:
        triggers = erasable()


class Precheck(QuickModel):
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
        triggers = erasable("digest", "sources", "inputs", "result", tenant=_TENANT_IF_MARKED)


class Response(QuickModel):
    class Kind(models.TextChoices):
        APPROVE = "approve"
        REJECT = "reject"
        EDIT = "edit"
        REQUEST_EVIDENCE = "request_evidence"
        DEFER = "defer"
        TAKE_OVER = "take_over"
        STOP = "stop"
        CORRECT = "correct"
        CONSULT = "consult"
        ADVISE = "advise"
        REVOKE = "revoke"
        UNDO = "undo"
        NOW = "now"
        RECORD = "record"

    class Channel(models.TextChoices):
        BROWSER = "browser"
        API = "api"
        SLACK = "slack"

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
    on_behalf_of = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    voided_at = models.DateTimeField(null=True)

    @classmethod
    def by(cls, person: Person, decision: Decision, kind: Kind, channel: Channel, reason: str, at: datetime) -> Self:
        given = {"kind": kind, "channel": channel, "reason": reason, "at": at}
        return cls(decision_id=decision.id, digest=decision.digest, person=person, roles=person.roles, **given)

    @property
    def authority(self) -> Person:
        return self.on_behalf_of or self.person


class Attempt(QuickModel):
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

    carried_key = models.BooleanField(default=False)  # so that a lookup could find it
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
