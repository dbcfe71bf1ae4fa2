from uuid import uuid4

import pgtrigger
from django.db import models
from django.db.models import F, Q

from org.models import Person, Tenant
from receipts.columns import ExactJSONField
from receipts.triggers import erasable


class RecordChange(models.Model):
    """One write to the records, by a decision or by a person."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    record = models.CharField(max_length=300)  # such as plans/launch or envelopes/hosting
    summary = models.CharField(max_length=200)  # with nothing personal in it
    reason = models.TextField(blank=True)
    at = models.DateTimeField()
    by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    key = models.CharField(max_length=100, null=True)  # the effect key, if a decision made it
    request = models.CharField(max_length=64, blank=True)  # the digest of what came with that key
    reply = ExactJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(name="record_change_key", fields=["tenant", "key"])]
        indexes = [models.Index(name="record_change_history", fields=["tenant", "record", "id"])]
        triggers = erasable("record", "reason", "request")


class OrgVersion(models.Model):
    """One version of one record of the org model."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    collection = models.CharField(max_length=20)
    name = models.CharField(max_length=254)
    version = models.PositiveIntegerField()  # of this record
    model_version = models.PositiveIntegerField()  # of the whole model, which each change raises by one
    fields = ExactJSONField(null=True)  # None: removed
    restored_to = models.PositiveIntegerField(null=True)
    undoes = models.CharField(max_length=100, blank=True)  # the decision that a restore takes back
    change = models.OneToOneField(RecordChange, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="org_version_of_record", fields=["tenant", "collection", "name", "version"]),
            models.UniqueConstraint(name="org_version_of_model", fields=["tenant", "model_version"]),
        ]
        triggers = erasable("name", "fields")


class Envelope(models.Model):
    """Money set aside for one purpose."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=100)
    title = models.CharField(max_length=200)
    owner = models.ForeignKey(Person, models.PROTECT, related_name="+")
    currency = models.CharField(max_length=3)
    total = models.PositiveBigIntegerField()
    committed = models.PositiveBigIntegerField(default=0)  # the sum of its approved entries
    hard = models.BooleanField(default=False)  # nothing is approved past the total

    class Meta:
        constraints = [
            models.UniqueConstraint(name="envelope_name", fields=["tenant", "name"]),
            models.CheckConstraint(name="hard_envelope_holds", condition=Q(hard=False) | Q(committed__lte=F("total"))),
        ]

    @property
    def remaining(self) -> int:
        return self.total - self.committed


class LedgerEntry(models.Model):
    class Status(models.TextChoices):
        REQUESTED = "requested"
        APPROVED = "approved"
        VOIDED = "voided"

    id = models.UUIDField(primary_key=True, default=uuid4)
    envelope = models.ForeignKey(Envelope, models.PROTECT, related_name="entries")
    cents = models.PositiveBigIntegerField()
    memo = models.CharField(max_length=500)
    reference = models.CharField(max_length=200, blank=True)  # its id in another system
    requested_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.REQUESTED)
    created_at = models.DateTimeField()
    approved_at = models.DateTimeField(null=True)
    approval_key = models.CharField(max_length=100, null=True)
    disbursed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(name="only_approved_is_paid", condition=Q(disbursed_at=None) | Q(status="approved"))
        ]
        indexes = [models.Index(name="ledger_requests", fields=["envelope"], condition=Q(status="requested"))]
        triggers = [pgtrigger.Protect(name="no_delete", operation=pgtrigger.Delete)]
