"""A person says that a fact or an action about them is wrong, and someone else answers."""

from django.db import models
from django.db.models import F, Q

from decisions.models.decision import Decision
from org.models import Fact, Person, Tenant
from receipts.columns import ordered_uuid
from receipts.models import Receipt


class Dispute(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        CORRECTED = "corrected"
        STANDS = "stands"
        WITHDRAWN = "withdrawn"

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="disputes")
    fact = models.ForeignKey(Fact, models.PROTECT, null=True, related_name="disputes")
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="disputes")
    resolver = models.ForeignKey(Person, models.PROTECT, related_name="+")
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    opened_at = models.DateTimeField()
    due_at = models.DateTimeField()
    is_last_call = models.BooleanField(default=False)  # if this deadline is missed, the person is taken to be right
    appealed = models.BooleanField(default=False)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(name="dispute_due", fields=["due_at"], condition=Q(state="open"))]
        constraints = [
            models.CheckConstraint(name="nobody_answers_their_own_dispute", condition=~Q(resolver=F("person"))),
            models.CheckConstraint(
                name="dispute_has_one_matter",
                condition=Q(fact=None, decision__isnull=False) | Q(fact__isnull=False, decision=None),
            ),
            models.UniqueConstraint(name="one_dispute_a_fact", fields=["fact"], condition=~Q(state="withdrawn")),
            models.UniqueConstraint(
                name="one_dispute_an_action", fields=["decision", "person"], condition=~Q(state="withdrawn")
            ),
        ]

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN


class DisputeEntry(models.Model):
    """One step of a dispute's thread. Each has a receipt."""

    class Kind(models.TextChoices):
        OPENED = "opened"
        REPLIED = "replied"
        PASSED_ON = "passed_on"
        APPEALED = "appealed"
        CORRECTED = "corrected"
        STANDS = "stands"
        WITHDRAWN = "withdrawn"

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    dispute = models.ForeignKey(Dispute, models.CASCADE, related_name="entries")
    kind = models.CharField(max_length=16, choices=Kind)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)  # None: Sayso
    text = models.TextField()
    at = models.DateTimeField(db_index=True)
    receipt = models.ForeignKey(Receipt, models.PROTECT, related_name="+", db_index=False)
