"""The outbox. A notice is something to tell one person, and a delivery is one message on its way."""

from django.db import models
from django.db.models import Q

from decisions.models import Decision, DisputeEntry, Escalation, Question
from org.models import Person, Tenant
from receipts.columns import ordered_uuid


class EventPlace(models.Model):
    """How far a reader of the decisions' events has come."""

    last_event = models.BigIntegerField(default=0)
    gaps = models.JSONField(default=list)  # of lower ids that may yet commit

    class Meta:
        abstract = True


class Bookmark(EventPlace):
    """How far the outbox has read. There is one."""

    since = models.DateTimeField(null=True)  # what was opened before this is history
    swept_at = models.DateTimeField(null=True)


class Handled(models.Model):
    """An escalation, question, absence or press that has been dealt with, so that it is dealt with once."""

    id = models.UUIDField(primary_key=True)
    at = models.DateTimeField(db_index=True)


class Notice(models.Model):
    class Kind(models.TextChoices):
        WAITING = "waiting"
        OVERDUE = "overdue"
        RULING = "ruling"
        REMINDER = "reminder"
        VOIDED = "voided"
        ESCALATION = "escalation"
        QUESTION = "question"
        DISPUTE = "dispute"

    # These ask for an answer at a gate.
    ASKING = (Kind.WAITING, Kind.OVERDUE, Kind.RULING)

    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    key = models.TextField()  # of the occasion, which a person hears of once
    # Checking a constraint would write a lock into the decision's row, which the engine is busy with.
    decision = models.ForeignKey(Decision, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    escalation = models.ForeignKey(Escalation, models.PROTECT, null=True, related_name="+", db_index=False)
    question = models.ForeignKey(Question, models.PROTECT, null=True, related_name="+", db_index=False)
    entry = models.ForeignKey(DisputeEntry, models.CASCADE, null=True, related_name="+", db_index=False)
    deadline = models.DateTimeField(null=True)  # the one that a reminder is about
    reason = models.TextField(default="")
    urgent = models.BooleanField()
    due_at = models.DateTimeField()
    round = models.UUIDField(null=True)  # shared by those that went out together. None: not yet

    class Meta:
        constraints = [models.UniqueConstraint(name="one_notice", fields=["person", "kind", "key"])]
        indexes = [
            models.Index(name="notice_due", fields=["due_at"], condition=Q(round=None)),
            models.Index(name="notice_untold", fields=["person", "due_at"], condition=Q(round=None)),
            models.Index(name="notice_round", fields=["round"], condition=Q(round__isnull=False)),
        ]


class Delivery(models.Model):
    class Purpose(models.TextChoices):
        NOTICES = "notices"
        CARD = "card"
        REPLY = "reply"
        TEST = "test"
        CODE = "code"
        EVENT = "event"
        NEWS = "news"  # from which no notices could be made yet. It has no medium and no person

    class State(models.TextChoices):
        QUEUED = "queued"
        SENT = "sent"
        RETRYING = "retrying"
        UNCONFIRMED = "unconfirmed"
        FAILED = "failed"
        DROPPED = "dropped"

    TROUBLED = (State.RETRYING, State.UNCONFIRMED, State.FAILED)
    WEBHOOK = "webhook"  # a medium, beside those that reach people

    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    purpose = models.CharField(max_length=16, choices=Purpose)
    medium = models.CharField(max_length=16)
    connection = models.CharField(max_length=100)  # blank: the operator's mail server
    address = models.TextField(default="")  # a phone number, or a Slack user
    content = models.JSONField(default=dict)  # of a reply, an event or news. The rest is worded as it is sent
    round = models.UUIDField(null=True, db_index=True)
    urgent = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_index=True)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    detail = models.TextField(default="")
    due_at = models.DateTimeField(null=True)
    lease = models.UUIDField(null=True)  # set while a worker's call is out; it ends at due_at
    failures = models.PositiveSmallIntegerField(default=0)  # in a row
    unknowns = models.PositiveSmallIntegerField(default=0)

    # Of a card in Slack.
    decision = models.ForeignKey(Decision, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    posted = models.JSONField(null=True)  # its channel and ts
    stamp = models.CharField(max_length=64, default="")  # of the connection's settings when it was sent
    shown = models.CharField(max_length=64, default="")  # a hash of what it says
    outdated = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(name="delivery_due", fields=["due_at"], condition=Q(due_at__isnull=False)),
            models.Index(name="delivery_person", fields=["person", "-created_at"]),
            models.Index(
                name="delivery_troubled",
                fields=["tenant", "-created_at"],
                condition=Q(state__in=("retrying", "unconfirmed", "failed")),
            ),
        ]


class NotificationPreferences(models.Model):
    person = models.OneToOneField(Person, models.PROTECT, primary_key=True, related_name="+")
    habits = models.JSONField(null=True)  # None: the tenant's defaults
    phone = models.CharField(max_length=16, default="")  # only ever one that they proved to hold
    challenge = models.ForeignKey(Delivery, models.SET_NULL, null=True, related_name="+")  # a code that is out
    guesses = models.PositiveSmallIntegerField(default=0)
