"""What decisions share and must take turns at: targets, budgets and connections."""

from django.db import models

from decisions.models.decision import Decision
from org.models import Tenant
from org.quick import QuickModel


class TargetHold(QuickModel):
    """The one decision that may write to a target."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    target = models.TextField()
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_holder", fields=["tenant", "target"])]


class Meter(models.Model):
    """The sum of its charges, kept so that it is never counted."""

    key = models.TextField(primary_key=True)  # starts with the tenant's id
    used = models.BigIntegerField()


class Charge(QuickModel):
    meter = models.TextField()
    amount = models.BigIntegerField()
    expires_at = models.DateTimeField()
    # Set when it is a reservation, which is given back if the write provably had no effect.
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(name="charge_expiry", fields=["meter", "expires_at"])]


class Breaker(models.Model):
    """A connection's failures in a row. The row exists only while there are some."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    connection = models.CharField(max_length=100)
    failures = models.PositiveIntegerField(default=0)
    opened_at = models.DateTimeField(null=True)
    probe_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_breaker", fields=["tenant", "connection"])]
