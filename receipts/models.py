from hashlib import sha256
from typing import Any

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from org.models import Tenant
from org.quick import QuickModel
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.triggers import append_only, no_truncate
from receipts.verifier.format import ERASURE, GENESIS, parse


class Receipt(QuickModel):
    id = models.UUIDField(primary_key=True, default=ordered_uuid)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="receipts", db_index=False)
    seq = models.BigIntegerField()
    kind = models.CharField(max_length=64)
    ref = models.UUIDField(null=True)  # what it is about, such as a decision. An index, outside the hash
    prev_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)
    text = models.TextField()  # exactly what was hashed
    sealed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="receipt_place", fields=["tenant", "seq"])]
        indexes = [
            models.Index(name="receipt_ref", fields=["ref"], condition=Q(ref__isnull=False)),
            models.Index(name="receipt_erasures", fields=["tenant", "seq"], condition=Q(kind=ERASURE)),
            models.Index(name="receipt_time", fields=["tenant", "sealed_at", "seq"]),
        ]
        triggers = append_only()

    def __str__(self) -> str:
        return f"Receipt {self.seq}"

    @property
    def body(self) -> dict[str, Any]:
        """The body as sealed, with markers in place of personal values."""
        return parse(self.text)["body"]


class ChainHead(models.Model):
    """A tenant's last receipt. Its row lock puts sealers in line."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="chain_head")
    seq = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=GENESIS)

    class Meta:
        triggers = [
            pgtrigger.Protect(
                name="only_forward",
                operation=pgtrigger.Update,
                condition=pgtrigger.Condition("NEW.seq < OLD.seq OR (NEW.seq = OLD.seq AND NEW.hash <> OLD.hash)"),
            ),
            pgtrigger.Protect(name="no_delete", operation=pgtrigger.Delete),
            no_truncate(),
        ]


class Disclosure(QuickModel):
    """A personal value, kept beside the chain. Erasing it deletes the row."""

    # A constraint would be checked at commit, under the chain's lock, and receipts are never deleted.
    receipt = models.ForeignKey(Receipt, models.DO_NOTHING, related_name="disclosures", db_constraint=False)
    hash = models.CharField(max_length=64, db_collation="C")
    salt = models.CharField(max_length=32)
    value = ExactJSONField()
    about = ArrayField(models.TextField(), default=list)  # each as `label` gives it

    class Meta:
        indexes = [GinIndex(name="disclosure_about", fields=["about"])]
        triggers = [pgtrigger.Protect(name="no_update", operation=pgtrigger.Update), no_truncate()]

    @staticmethod
    def label(whom: str) -> str:
        """The name itself, or its hash where Postgres could not store or index it."""
        if len(whom) <= 400 and "\0" not in whom:
            return whom
        return f"sha256:{sha256(whom.encode()).hexdigest()}"


class Checkpoint(models.Model):
    """A signed head."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="checkpoints", db_index=False)
    seq = models.BigIntegerField()
    hash = models.CharField(max_length=64)
    key_id = models.CharField(max_length=16)
    text = models.TextField()  # the statement and its signature, exactly as exported
    signed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="checkpoint_place", fields=["tenant", "seq"])]
        triggers = append_only()


class Handover(models.Model):
    """A retiring key's word for the next one."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="handovers", db_index=False)
    seq = models.BigIntegerField()
    key_id = models.CharField(max_length=16)
    next_key_id = models.CharField(max_length=16)
    text = models.TextField()
    signed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_handover_a_key", fields=["tenant", "key_id"])]
        triggers = append_only()


class Unsigned(models.Model):
    """Why the last attempt to sign a tenant's head was refused."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    reason = models.TextField()
    since = models.DateTimeField()


class Destination(models.Model):
    """Somewhere outside that checkpoints go, and how far that has come."""

    class Medium(models.TextChoices):
        MAIL = "mail"
        WEBHOOK = "webhook"
        FOLDER = "folder"

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    medium = models.CharField(max_length=8, choices=Medium)
    address = models.TextField()  # an email, the name of a connection, or the operator's path
    every = models.DurationField()
    due_at = models.DateTimeField()
    sent = models.TextField(default="")  # the hash of the last head that went
    sent_seq = models.BigIntegerField(null=True)
    sent_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)  # in a row
    detail = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(name="destination_once", fields=["tenant", "medium", "address"])]


class ChainCheck(models.Model):
    """A tenant's latest check of its whole chain, which goes a stretch at a time."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    started_at = models.DateTimeField()
    kept = models.TextField(default="")  # a checkpoint from outside, as it was pasted
    reached = models.BigIntegerField(default=0)
    last = models.BigIntegerField()
    finished_at = models.DateTimeField(null=True)
    fault = models.TextField(default="")


class Term(QuickModel):
    """One word that finds one receipt. It is worked out from the chain, and proves nothing."""

    pk = models.CompositePrimaryKey("tenant", "key", "sealed_at", "seq")
    tenant = models.ForeignKey(Tenant, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    key = models.BigIntegerField()
    sealed_at = models.DateTimeField()
    seq = models.BigIntegerField()
    source = models.BigIntegerField(null=True)  # the disclosure that it is from, and is erased with

    class Meta:
        indexes = [models.Index(name="term_source", fields=["source"], condition=Q(source__isnull=False))]


class Bookmark(models.Model):
    """The last receipt that has its terms. Its row lock keeps indexing and erasing apart."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="bookmark")
    seq = models.BigIntegerField(default=0)
