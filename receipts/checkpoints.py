"""Signs chain heads, but never one that contradicts what was signed before."""

import logging
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import F, OuterRef, Subquery, Value
from django.db.models.functions import Coalesce

from org.models import Tenant
from receipts import signing
from receipts.format import GENESIS, is_placed_at, receipt_hash
from receipts.models import ChainHead, Checkpoint, Receipt
from receipts.signing import Head

logger = logging.getLogger(__name__)

_START = Head(0, GENESIS)
_PAGE = 500


class ChainContradicted(Exception):
    """The stored chain is not the one that was sealed. Someone has written to the database directly."""


def sign_moved_heads(*, now: datetime) -> None:
    """Raises ChainContradicted for the tenants that it refuses, after it has signed all the others."""
    signed = Checkpoint.objects.filter(tenant=OuterRef("pk")).order_by("-seq").values("hash")[:1]
    moved = Tenant.objects.alias(
        signed=Coalesce(Subquery(signed), Value(GENESIS)),
        current=Coalesce("chain_head__hash", Value(GENESIS)),
    ).exclude(signed=F("current"))
    refused = []
    for tenant in moved.order_by("slug"):
        try:
            sign_checkpoint(tenant.id, now=now)
        except ChainContradicted as error:
            logger.error("No checkpoint was signed for %s: %s", tenant.slug, error)
            refused.append(f"{tenant.slug}: {error}")
    if refused:
        raise ChainContradicted(" ".join(refused))


def sign_checkpoint(tenant_id: UUID, *, now: datetime) -> None:
    """Signs the head, unless it is signed already or the chain is empty. It holds up no sealer."""
    head = checked_head(tenant_id)
    if head == _START:
        return
    key = signing.private_key(settings.SAYSO_SIGNING_KEY)
    checkpoint = Checkpoint(
        tenant_id=tenant_id,
        seq=head.seq,
        hash=head.hash,
        key_id=signing.key_id(key.public_key().public_bytes_raw()),
        text=signing.sign(key, signing.CHECKPOINT, tenant_id, head, now),
        signed_at=now,
    )
    Checkpoint.objects.bulk_create([checkpoint], ignore_conflicts=True)


def checked_head(tenant_id: UUID) -> Head:
    """The head, once every receipt since the last checkpoint is found to lead to it."""
    # In this order: a checkpoint read second could be ahead of the head, and look like a shortened chain.
    signed = _last_signed(tenant_id)
    stored = ChainHead.objects.filter(tenant_id=tenant_id).first()
    head = Head(stored.seq, stored.hash) if stored else _START

    receipts = Receipt.objects.filter(tenant_id=tenant_id)
    if head.seq < signed.seq:
        raise ChainContradicted(f"The chain ends at receipt {head.seq}, but receipt {signed.seq} was signed.")
    if signed != _START and not receipts.filter(seq=signed.seq, hash=signed.hash).exists():
        raise ChainContradicted(f"Receipt {signed.seq} is not the one that was signed.")

    reached = signed
    for start in range(signed.seq, head.seq, _PAGE):
        page = receipts.filter(seq__gt=start, seq__lte=min(start + _PAGE, head.seq)).order_by("seq")
        for text, hash_ in page.values_list("text", "hash"):
            hashed = text.encode()
            if receipt_hash(hashed) != hash_ or not is_placed_at(hashed, reached.seq + 1, reached.hash):
                raise ChainContradicted(f"Receipt {reached.seq + 1} was changed or removed.")
            reached = Head(reached.seq + 1, hash_)
    if reached != head:
        raise ChainContradicted(f"The receipts end at {reached.seq} and do not lead to the chain's head.")
    return head


def _last_signed(tenant_id: UUID) -> Head:
    last = Checkpoint.objects.filter(tenant_id=tenant_id).order_by("-seq").first()
    if last is None:
        return _START
    try:
        statement = signing.read_statement(last.text)
    except ValueError as error:
        raise ChainContradicted(f"The checkpoint at receipt {last.seq} was changed: {error}.") from None
    if (statement.tenant_id, statement.head) != (str(tenant_id), Head(last.seq, last.hash)):
        raise ChainContradicted(f"The checkpoint at receipt {last.seq} was signed for another head.")
    return statement.head
