"""Signs chain heads, but never one that contradicts what was signed before."""

import logging
from datetime import datetime
from uuid import UUID

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from org.models import Tenant
from receipts import keys
from receipts.models import ChainHead, Checkpoint, Handover, Receipt, Unsigned
from receipts.verifier import signing
from receipts.verifier.format import GENESIS, is_placed_at, receipt_hash
from receipts.verifier.signing import START, Head

logger = logging.getLogger(__name__)

_PAGE = 500
_SIGNING_LOCK = 7


class CannotSign(Exception):
    pass


class ChainContradicted(CannotSign):
    """The stored chain is not the one that was sealed. Someone has written to the database directly."""


def sign_moved_heads(*, now: datetime) -> None:
    """Raises ChainContradicted for the tenants that it refuses, after it has signed all the others."""
    signed = Checkpoint.objects.filter(tenant=OuterRef("pk")).order_by("-seq").values("hash")[:1]
    is_due = ~Q(signed=F("current")) | Q(Exists(Unsigned.objects.filter(tenant=OuterRef("pk"))))
    if len(keys.ring().private) > 1:
        is_due |= ~Q(Exists(Handover.objects.filter(tenant=OuterRef("pk"), next_key_id=keys.id_of(keys.newest()))))
    tenants = Tenant.objects.alias(
        signed=Coalesce(Subquery(signed), Value(GENESIS)),
        current=Coalesce("chain_head__hash", Value(GENESIS)),
    )
    refused = []
    for tenant in tenants.filter(is_due).order_by("slug"):
        try:
            sign_checkpoint(tenant.id, now=now)
            Unsigned.objects.filter(tenant=tenant).delete()
        except CannotSign as error:
            logger.error("No checkpoint was signed for %s: %s", tenant.slug, error)
            why = {"reason": str(error)}
            Unsigned.objects.update_or_create(tenant=tenant, defaults=why, create_defaults=why | {"since": now})
            refused.append(f"{tenant.slug}: {error}")
    if refused:
        raise ChainContradicted(" ".join(refused))


@transaction.atomic
def sign_checkpoint(tenant_id: UUID, *, now: datetime) -> Head:
    """Signs the head, unless it is signed already or the chain is empty. It holds up no sealer."""
    with connection.cursor() as cursor:
        # Or a key could sign a checkpoint while another process hands it over at an earlier head.
        cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_SIGNING_LOCK, str(tenant_id)])
    if Handover.objects.filter(tenant_id=tenant_id, key_id=keys.id_of(keys.newest())).exists():
        raise CannotSign("This process signs with a key that has retired. The operator must restart it.")
    head, succession = checked_head(tenant_id), keys.succession(tenant_id)
    if head != START:
        _store_checkpoint(succession[0], tenant_id, head, now)
    keys.hand_over(succession, tenant_id, head, now)
    return head


def _store_checkpoint(key: Ed25519PrivateKey, tenant_id: UUID, head: Head, now: datetime) -> None:
    text = signing.sign(key, signing.CHECKPOINT, tenant_id, head, now)
    row = Checkpoint(tenant_id=tenant_id, seq=head.seq, hash=head.hash, key_id=keys.id_of(key), text=text)
    row.signed_at = now
    Checkpoint.objects.bulk_create([row], ignore_conflicts=True)


def checked_head(tenant_id: UUID) -> Head:
    """The head, once every receipt since the last checkpoint is found to lead to it."""
    # In this order: a checkpoint read second could be ahead of the head, and look like a shortened chain.
    signed = _last_signed(tenant_id)
    stored = ChainHead.objects.filter(tenant_id=tenant_id).first()
    head = Head(stored.seq, stored.hash) if stored else START

    receipts = Receipt.objects.filter(tenant_id=tenant_id)
    if head.seq < signed.seq:
        raise ChainContradicted(f"The chain ends at receipt {head.seq}, but receipt {signed.seq} was signed.")
    if signed != START and not receipts.filter(seq=signed.seq, hash=signed.hash).exists():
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
        return START
    try:
        statement = signing.read_statement(last.text)
    except ValueError as error:
        raise ChainContradicted(f"The checkpoint at receipt {last.seq} was changed: {error}.") from None
    if (statement.tenant_id, statement.head) != (str(tenant_id), Head(last.seq, last.hash)):
        raise ChainContradicted(f"The checkpoint at receipt {last.seq} was signed for another head.")
    return statement.head
