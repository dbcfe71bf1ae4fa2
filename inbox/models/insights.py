"""What /insights counts. All of it is worked out from decisions and their events, and proves nothing."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models

from decisions.models import Decision
from inbox.models.notifications import EventPlace
from org.models import Tenant
from org.quick import QuickModel


class TallyPlace(EventPlace):
    """How far the counting has read. There is one."""


class Scoped(QuickModel):
    """Has the columns by which `decisions.access` routes a decision, so that the same filter fits."""

    tenant = models.ForeignKey(Tenant, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    gate = models.TextField()
    timeouts = models.PositiveSmallIntegerField()
    day = models.DateField()  # in the tenant's time zone

    class Meta:
        abstract = True


class Measured(Scoped):
    """What one decision adds to the tallies, so that a later fact can take it back. `day` is when it was proposed."""

    # Checking a constraint would write a lock into the decision's row, which the engine is busy with.
    decision = models.OneToOneField(
        Decision, models.DO_NOTHING, primary_key=True, related_name="measured", db_constraint=False
    )
    marks = ArrayField(models.TextField(db_collation="C"))
    events = models.PositiveIntegerField(db_default=0, default=0)  # how many it had when it was measured
    timings = models.JSONField()  # milliseconds, by stage
    words = ArrayField(models.BigIntegerField())  # hashed, for /activity's search. Erased with the decision's values

    class Meta:
        indexes = [
            GinIndex(name="measured_found_by", fields=["marks", "words"]),
            models.Index(name="measured_queue", fields=["tenant", "gate", "timeouts"]),
        ]


class Tally(Scoped):
    """How many decisions have one mark on a day, or in the month that starts on it."""

    pk = models.CompositePrimaryKey("tenant", "monthly", "day", "mark", "gate", "timeouts")
    monthly = models.BooleanField()
    mark = models.TextField(db_collation="C")
    count = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(name="tally_series", fields=["tenant", "mark", "day"])]
