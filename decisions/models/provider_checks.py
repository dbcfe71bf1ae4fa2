"""Each connection's latest comparison of its provider's records with the receipts, and what those have found."""

from django.db import models

from decisions.models.decision import Decision
from org.models import Tenant
from receipts.columns import ordered_uuid


class ProviderCheck(models.Model):
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    connection = models.CharField(max_length=100)
    watched_from = models.DateTimeField()  # what the provider did earlier was none of Sayso's business
    due_at = models.DateTimeField()
    tried_at = models.DateTimeField(null=True)
    problem = models.TextField(default="")  # of the last try
    since = models.DateTimeField(null=True)  # this and the next two are of the last that succeeded
    until = models.DateTimeField(null=True)
    listed = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_provider_check", fields=["tenant", "connection"])]


class Discrepancy(models.Model):
    """Its item on /attention has its id as the key."""

    class Kind(models.TextChoices):
        NO_RECEIPT = "no_receipt"
        REPEATED = "repeated"  # a second effect with one decision's key
        DENIED = "denied"  # it stands, and its receipt says that it did not happen
        GONE = "gone"

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    connection = models.CharField(max_length=100)
    kind = models.CharField(max_length=16, choices=Kind)
    name = models.TextField()  # what makes it the same finding next time
    effect = models.TextField()  # the provider's id. Blank if it is no longer listed
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+", db_index=False)
    summary = models.TextField()
    found_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="found_once", fields=["tenant", "connection", "kind", "name"])]
