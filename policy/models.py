"""Versions of a tenant's policy. None is ever changed, so any past pre-check can be run again."""

from django.db import models

from org.models import Person, Tenant
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.models import Receipt
from receipts.triggers import append_only


class ActionVersion(models.Model):
    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField()
    definition = ExactJSONField()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(name="action_version", fields=["tenant", "name", "version"])]
        triggers = append_only()


class RulesetVersion(models.Model):
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField()
    rules = ExactJSONField()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(name="ruleset_version", fields=["tenant", "version"])]
        triggers = append_only()


class Activation(models.Model):
    """The set-up that was in force for one revision of a tenant."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    revision = models.PositiveIntegerField()
    ruleset = models.ForeignKey(RulesetVersion, models.PROTECT, related_name="+")
    actions = models.ManyToManyField(ActionVersion, related_name="+")
    # The rest of the rulebook: limits, gates, charters and addresses.
    setting = ExactJSONField()
    # The outline of the file, if a file was applied. The next one is compared with it.
    file = ExactJSONField(null=True)
    by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")  # None: the operator
    at = models.DateTimeField()
    receipt = models.OneToOneField(Receipt, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="activation_revision", fields=["tenant", "revision"])]
        triggers = append_only()
