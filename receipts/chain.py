"""Seals receipts onto their tenants' chains."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.transaction import TransactionManagementError

from org.compiled import preparing_cursor
from receipts import bulk
from receipts.canonical import canonical
from receipts.columns import ordered_uuid
from receipts.models import ChainHead, Disclosure, Receipt
from receipts.verifier.format import FORMAT, GENESIS, disclosure_hash, hashed_bytes, receipt_hash, timestamp
from receipts.verifier.markers import Personal, conceal

__all__ = ["Entry", "Personal", "begin_sealing", "seal"]

SALT_BYTES = 16


@dataclass(frozen=True)
class Entry:
    tenant_id: UUID
    kind: str
    body: dict[str, Any]  # plain JSON, in which a Personal may stand at any depth
    id: UUID = field(default_factory=ordered_uuid)
    ref: UUID | None = None


def seal(entries: Sequence[Entry], *, now: datetime) -> list[Receipt]:
    """Appends the entries in order, in three statements at most.

    Their tenants' chains stay locked until the transaction ends, so call it once, and last. A body that
    is not JSON raises before anything is written.
    """
    return begin_sealing(entries, now=now)()


def begin_sealing(entries: Sequence[Entry], *, now: datetime) -> Callable[[], list[Receipt]]:
    """The long part of `seal`, which takes no lock. Call what it returns for the rest, in the same transaction."""
    if not connection.in_atomic_block:
        raise TransactionManagementError("Seal a receipt in the transaction that makes the change it records.")
    sealed_at = timestamp(now)
    disclosures: list[Disclosure] = []
    salts = _salts()
    bodies = [(entry, _canonical_body(entry, sealed_at, disclosures, salts)) for entry in entries]
    bulk.insert(disclosures)
    return partial(_chain_up, bodies, now)


def _chain_up(bodies: Sequence[tuple[Entry, bytes]], now: datetime) -> list[Receipt]:
    if not bodies:
        return []
    heads = _lock_heads({entry.tenant_id for entry, _ in bodies})
    receipts = [_append(heads[entry.tenant_id], entry, body, now) for entry, body in bodies]
    bulk.together(bulk.updating(list(heads.values()), ["seq", "hash"]), bulk.inserting(receipts))
    return receipts


def _salts() -> Iterator[str]:
    """Drawn many at a time, since each draw lets go of the interpreter, and must wait to get it back."""
    while True:
        yield from secrets.token_bytes(SALT_BYTES * 64).hex(" ", SALT_BYTES).split()


def _canonical_body(entry: Entry, sealed_at: str, disclosures: list[Disclosure], salts: Iterator[str]) -> bytes:
    """Adds to `disclosures` each personal value that it takes out."""

    def set_aside(personal: Personal) -> str:
        salt = next(salts)
        hash_ = disclosure_hash(salt, personal.value)
        about = [Disclosure.label(whom) for whom in personal.about]
        disclosures.append(Disclosure(receipt_id=entry.id, hash=hash_, salt=salt, value=personal.value, about=about))
        return hash_

    envelope = {
        "format": FORMAT,
        "kind": entry.kind,
        "receipt_id": str(entry.id),
        "tenant_id": str(entry.tenant_id),
        "sealed_at": sealed_at,
    }
    if taken := envelope.keys() & entry.body.keys():
        raise ValueError(f"Sealing sets {', '.join(sorted(taken))}, so a body may not.")
    return canonical(conceal(entry.body, set_aside) | envelope)


def _lock_heads(tenant_ids: set[UUID]) -> dict[UUID, ChainHead]:
    # An upsert takes new and existing heads in one order, so two sealers can't deadlock over a first receipt.
    table = ChainHead._meta.db_table
    with preparing_cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (tenant_id, seq, hash)"
            " SELECT id, 0, %s FROM unnest(%s::uuid[]) id ORDER BY id"
            f" ON CONFLICT (tenant_id) DO UPDATE SET seq = {table}.seq RETURNING tenant_id, seq, hash",
            [GENESIS, list(tenant_ids)],
        )
        return {id_: ChainHead(tenant_id=id_, seq=seq, hash=hash_) for id_, seq, hash_ in cursor.fetchall()}


def _append(head: ChainHead, entry: Entry, body: bytes, now: datetime) -> Receipt:
    hashed = hashed_bytes(head.seq + 1, head.hash, body)
    receipt = Receipt(
        id=entry.id,
        tenant_id=entry.tenant_id,
        seq=head.seq + 1,
        kind=entry.kind,
        ref=entry.ref,
        prev_hash=head.hash,
        hash=receipt_hash(hashed),
        text=hashed.decode(),
        sealed_at=now,
    )
    head.seq, head.hash = receipt.seq, receipt.hash
    return receipt
