"""Erasures on their way, and the legal holds that stop them."""

from django.db import models
from django.db.models import Q

from org.models import Person, Tenant
from receipts.columns import ExactJSONField, ordered_uuid


class Erasure(models.Model):
    """Of one person's values or, with `days`, of all that are older than that."""

    class State(models.TextChoices):
        COUNTING = "counting"
        PREVIEWED = "previewed"
        SCHEDULED = "scheduled"
        ERASING = "erasing"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    whom = ExactJSONField(default=dict)  # emptied when it is done
    days = models.PositiveIntegerField(null=True)
    by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)  # None: the operator
    state = models.CharField(max_length=16, choices=State)
    started_at = models.DateTimeField()
    phase = models.CharField(max_length=100, default="")
    cursor = models.TextField(default="")  # the last key that its phase has dealt with
    counts = ExactJSONField(default=dict)
    obstacles = ExactJSONField(default=list)
    due_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(name="erasure_due", fields=["due_at"], condition=Q(due_at__isnull=False))]


class LegalHold(models.Model):
    """Releasing it deletes the row. Its receipts stay."""

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    whom = ExactJSONField(null=True)  # None: the whole tenant
    reason = models.TextField()
    by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)  # None: the operator
    at = models.DateTimeField()
