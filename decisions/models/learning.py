"""What Sayso has learned of each agent. Every figure is kept up as decisions close, and never counted."""

from functools import lru_cache
from uuid import UUID, uuid5

from django.db import models

from decisions.models.decision import Decision
from org.models import Agent, Tenant
from org.quick import QuickModel
from receipts.columns import ExactJSONField


class TrackRecord(QuickModel):
    """One agent's, in one family of actions."""

    class Graduation(models.TextChoices):
        SHADOW = "SHADOW"
        PROPOSE = "PROPOSE"
        AUTONOMOUS = "AUTONOMOUS"

    class Clamp(models.TextChoices):
        OVERCONFIDENT = "overconfident"
        BAD_LABELS = "bad_labels"

    id = models.UUIDField(primary_key=True)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+")
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    family = models.CharField(max_length=100)
    graduation = models.CharField(max_length=16, choices=Graduation, default=Graduation.AUTONOMOUS)
    trust = models.SmallIntegerField(default=50)
    clamp = models.CharField(max_length=16, choices=Clamp, default="")
    reset_at = models.DateTimeField(null=True)

    labels = models.PositiveIntegerField(default=0)
    hits = models.PositiveIntegerField(default=0)
    last_ten = ExactJSONField(default=list)  # [decision id, label], oldest first
    needs_fit = models.BooleanField(default=False)
    knots = ExactJSONField(default=list)
    curve_labels = models.PositiveIntegerField(default=0)
    ece = models.FloatField(null=True)

    # The evidence for a promotion.
    answered = models.PositiveIntegerField(default=0)
    approved = models.PositiveIntegerField(default=0)  # unedited, and not since undone
    practised = models.PositiveIntegerField(default=0)
    agreed = models.PositiveIntegerField(default=0)

    @staticmethod
    @lru_cache(maxsize=4_096)
    def id_for(agent_id: UUID, family: str) -> UUID:
        return uuid5(agent_id, family)


class Label(QuickModel):
    decision = models.OneToOneField(Decision, models.PROTECT, primary_key=True, related_name="label")
    record = models.ForeignKey(TrackRecord, models.PROTECT, related_name="+", db_index=False)
    raw = models.FloatField(null=True)
    value = models.SmallIntegerField()
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(name="label_recent", fields=["record", "-at"])]


class ShapeDay(models.Model):
    """One day's successes of one shape of action."""

    shape = models.CharField(max_length=32)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    day = models.DateField()
    successes = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(name="shape_day", fields=["shape", "tenant", "day"])]


class SharedCurve(models.Model):
    """A family's curve across tenants. There is none unless the operator shares counts."""

    family = models.CharField(max_length=100, primary_key=True)
    knots = ExactJSONField()
