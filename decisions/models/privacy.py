"""Whom a decision is about, who looked, and the incidents that let an operator look."""

from datetime import datetime

from django.contrib.postgres.fields import ArrayField
from django.db import models

from decisions.models.decision import Decision
from org.models import Person, Tenant
from receipts.columns import ordered_uuid


class Mention(models.Model):
    """An index of `Decision.subject` and `Decision.named`, in order of age. A trigger keeps it."""

    pk = models.CompositePrimaryKey("tenant", "email", "decision")
    tenant = models.ForeignKey(Tenant, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    email = models.TextField()
    decision = models.ForeignKey(
        Decision, models.DO_NOTHING, related_name="mentions", db_index=False, db_constraint=False
    )


class Incident(models.Model):
    """Leave for operators to read some receipts in full, for a while. Every part of the scope that is set must fit."""

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    reason = models.TextField()
    sealed_from = models.DateTimeField(null=True)
    sealed_before = models.DateTimeField(null=True)
    case = models.TextField(default="")
    decisions = ArrayField(models.UUIDField(), default=list)
    subject = models.TextField(default="")
    granted_by = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    granted_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    ended_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    ended_at = models.DateTimeField(null=True)

    def is_open(self, now: datetime) -> bool:
        return self.ended_at is None and now < self.expires_at


class Look(models.Model):
    """A person or an operator saw something about `subject`. What agents read is a `DataAccess`."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    subject = models.TextField()  # blank: an export, which may hold anyone
    viewer = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)  # None: an operator
    operator = models.TextField(default="")  # their account's name on the machine
    why = models.TextField()
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+", db_index=False)
    incident = models.ForeignKey(Incident, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField()
    visit = models.UUIDField()  # the same for a repeat within the hour

    class Meta:
        indexes = [models.Index(name="look_subject", fields=["tenant", "subject", "-at"])]
        constraints = [models.UniqueConstraint(name="one_look_a_visit", fields=["visit", "subject"])]

    @property
    def who(self) -> str:
        return self.name_for(self.viewer.name if self.viewer else None, self.operator)

    @staticmethod
    def name_for(viewer: str | None, operator: str) -> str:
        return f"An operator of this install ({operator})" if viewer is None else viewer
