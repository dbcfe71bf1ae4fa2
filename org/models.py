from datetime import datetime
from uuid import uuid4

import pgtrigger
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone as clock

from org.quick import QuickModel


class Role(models.TextChoices):
    OWNER = "owner"
    ADMIN = "admin"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"


class Login(AbstractBaseUser):
    """A way to sign in. It grants nothing: roles belong to each tenant's Person."""

    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager["Login"]()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = [models.CheckConstraint(name="login_email_lower", condition=Q(email=Lower("email")))]


class Tenant(QuickModel):
    id = models.UUIDField(primary_key=True, default=uuid4)
    slug = models.SlugField(unique=True, max_length=63)
    name = models.CharField(max_length=200)
    timezone = models.CharField(max_length=64, default="UTC")
    currency = models.CharField(max_length=3, default="USD")
    money_ref = models.BigIntegerField(null=True, blank=True)
    quorum_limit = models.BigIntegerField(null=True, blank=True)
    security_contact = models.EmailField(null=True, blank=True)
    reauth_above = models.BigIntegerField(null=True, blank=True)
    require_mfa = models.BooleanField(default=False)
    retention_days = models.PositiveIntegerField(null=True, blank=True)  # None: values are kept for good
    revision = models.PositiveIntegerField(default=0)
    # New with each change of set-up, switch or signature, so that every process knows when its copy is old.
    # A counter would be used again after a rollback, and bring back what that transaction had cached.
    stamp = models.UUIDField(default=uuid4)

    def __str__(self) -> str:
        return self.name


class Team(models.Model):
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="teams")
    name = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(name="team_name", fields=["tenant", "name"])]

    def __str__(self) -> str:
        return self.name


class Person(QuickModel):
    """One login's membership of one tenant."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="people")
    login = models.ForeignKey(Login, models.PROTECT, related_name="people")
    email = models.EmailField()
    name = models.CharField(max_length=200)
    roles = ArrayField(models.CharField(max_length=16, choices=Role), default=list, blank=True)
    groups = ArrayField(models.CharField(max_length=100), default=list, blank=True)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="people")
    manager = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="reports")
    timezone = models.CharField(max_length=64, blank=True)  # blank: the tenant's
    active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(default=clock.now)  # or last came back
    # Who may answer for them while they are away.
    stand_in = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="stands_in_for")
    away_from = models.DateTimeField(null=True, blank=True)
    away_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="person_email", fields=["tenant", "email"])]

    def __str__(self) -> str:
        return self.name

    def has_role(self, *roles: Role) -> bool:
        return self.active and any(role in self.roles for role in roles)

    def is_covered_by(self, other: "Person", now: datetime) -> bool:
        if not (self.active and self.away_from and self.away_until and self.away_from <= now < self.away_until):
            return False
        return self.stand_in_id == other.id and other.has_role(Role.OWNER, Role.REVIEWER)


class Agent(QuickModel):
    id = models.UUIDField(primary_key=True, default=uuid4)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="agents")
    name = models.CharField(max_length=100)
    charter = ArrayField(models.CharField(max_length=200), default=list, blank=True)
    manager = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    active = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="agent_name", fields=["tenant", "name"])]

    def __str__(self) -> str:
        return self.name


class Token(QuickModel):
    """An API credential. Only its hash is kept."""

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="tokens")
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="tokens")
    label = models.CharField(max_length=32, unique=True)  # the token's public start, which names it in lists
    hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    suspended_at = models.DateTimeField(null=True)  # by a restore, until someone reinstates it

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="token_has_one_holder_and_a_persons_expires",
                condition=Q(agent__isnull=False, person=None)
                | Q(agent=None, person__isnull=False, expires_at__isnull=False),
            )
        ]

    @property
    def holder(self) -> Agent | Person:
        holder = self.agent or self.person
        assert holder
        return holder


class Fact(models.Model):
    """Something noted about a person. It can be retracted, but never deleted, and never hidden from them."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="facts")
    person = models.ForeignKey(Person, models.PROTECT, related_name="facts")
    text = models.TextField()
    source = models.CharField(max_length=200)  # where it was learned: words, or a decision's id
    written_by = models.CharField(max_length=200)  # the agent's name, or that of whoever corrected an earlier one
    written_at = models.DateTimeField()
    key = models.CharField(max_length=100, null=True)  # of the decision, call or ruling that wrote it
    retracted_at = models.DateTimeField(null=True)
    retraction_note = models.TextField(blank=True)
    retraction_key = models.CharField(max_length=100, null=True)
    withheld = models.BooleanField(default=False, db_default=False)  # from agents: it is disputed, or was found wrong

    class Meta:
        constraints = [models.UniqueConstraint(name="fact_key", fields=["tenant", "key"])]
        triggers = [pgtrigger.Protect(name="no_delete", operation=pgtrigger.Delete)]
