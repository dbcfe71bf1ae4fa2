"""What people asked for, and what was read about them."""

from django.db import models

from org.models import Agent, Person, Tenant
from receipts.columns import ordered_uuid
from receipts.models import Receipt
from receipts.triggers import erasable


class HumanRequest(models.Model):
    """A signed-in person's request for the facts on something that only a person may decide."""

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    action = models.CharField(max_length=100)
    text = models.TextField()
    at = models.DateTimeField()


class DataAccess(models.Model):
    """A `data.access` event: an agent was given these records, for this purpose."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    action = models.CharField(max_length=100)
    target = models.TextField()
    subject = models.TextField(default="")
    purpose = models.TextField()
    at = models.DateTimeField()
    receipt = models.ForeignKey(Receipt, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        indexes = [models.Index(name="data_access_subject", fields=["tenant", "subject", "-at"])]
        triggers = erasable("target", "subject", "purpose")
