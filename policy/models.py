"""A tenant's policy. No version is ever changed, so any past pre-check can be run again."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from org.models import Agent, Person, Tenant
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.models import Receipt
from receipts.triggers import append_only, erasable


class ActionVersion(models.Model):
    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField()
    definition = ExactJSONField()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(name="action_version", fields=["tenant", "name", "version"])]
        triggers = erasable("definition", "hash")


class DraftAction(models.Model):
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)  # None: imported
    name = models.CharField(max_length=100)
    version = models.ForeignKey(ActionVersion, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_draft", fields=["tenant", "name", "agent"], nulls_distinct=False)
        ]


class RulesetVersion(models.Model):
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField()
    rules = ExactJSONField()
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(name="ruleset_version", fields=["tenant", "version"])]
        triggers = erasable("rules", "hash")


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
        triggers = erasable("setting", "file")


class Signature(models.Model):
    """One person's approval, in advance, of a standing authorization's terms."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    standing = models.CharField(max_length=100)
    terms_hash = models.CharField(max_length=64)
    pinned = ExactJSONField()  # the version of each action that they saw, by name
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    as_owner = models.BooleanField()
    groups = ArrayField(models.CharField(max_length=100))  # in which they were a reviewer
    attested = models.BooleanField()  # by the operator, in a file
    at = models.DateTimeField()
    lapsed = models.BooleanField(default=False)  # they have since lost a role that they signed with
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_signature", fields=["tenant", "standing", "person"], condition=Q(ended_at=None)
            )
        ]


class Revocation(models.Model):
    """Ends a standing authorization of this id for good."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    standing = models.CharField(max_length=100)
    by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_revocation", fields=["tenant", "standing"])]
        triggers = append_only()


class Switch(models.Model):
    """A level above NORMAL, for the tenant or for one of its agents or connections."""

    class Level(models.TextChoices):
        NORMAL = "NORMAL"
        CONFIRM_ALL = "CONFIRM_ALL"
        SHADOW = "SHADOW"
        HALT = "HALT"

    class Scope(models.TextChoices):
        TENANT = "tenant"
        AGENT = "agent"
        CONNECTION = "connection"

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    scope = models.CharField(max_length=16, choices=Scope)
    name = models.CharField(max_length=100, default="")
    level = models.CharField(max_length=16, choices=Level)
    by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")  # None: a restore
    reason = models.TextField(default="")
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_switch", fields=["tenant", "scope", "name"])]


class Restore(models.Model):
    """The install was restored from a backup. Until that is reviewed, no write of the tenant's runs alone."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    backed_up_at = models.DateTimeField()
    at = models.DateTimeField()
    reviewed_at = models.DateTimeField(null=True)
