from hashlib import sha256
from typing import Any

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from org.models import Tenant
from receipts.columns import ExactJSONField, ordered_uuid
from receipts.format import ERASURE, GENESIS, parse
from receipts.triggers import append_only, no_truncate


class Receipt(models.Model):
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


class Disclosure(models.Model):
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
