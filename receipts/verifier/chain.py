"""Walks an export's three files side by side, in one pass."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from receipts import format as wire
from receipts.canonical import canonical
from receipts.markers import concealed_hashes
from receipts.signing import Head, Statement
from receipts.verifier.disclosures import Disclosures
from receipts.verifier.lines import Damaged, Lines
from receipts.verifier.signatures import Signatures


@dataclass(frozen=True)
class Verified:
    closing: Statement
    signers: set[str]  # key ids
    erased: int


def verify(folder: Path, trusted: set[bytes] | None) -> Verified:
    """Raises Damaged, or OSError. With `trusted` None, any key may have signed."""
    with (
        (folder / wire.RECEIPTS_FILE).open("rb") as receipts,
        (folder / wire.DISCLOSURES_FILE).open("rb") as disclosures,
        (folder / wire.CHECKPOINTS_FILE).open("rb") as checkpoints,
        closing(sqlite3.connect("")) as scratch,  # in memory until it grows, then in a temporary file
    ):
        return _walk(Lines(receipts), Lines(disclosures), Lines(checkpoints), trusted, scratch)


def _walk(
    receipts: Lines, values: Lines, heads: Lines, trusted: set[bytes] | None, scratch: sqlite3.Connection
) -> Verified:
    signatures = Signatures(heads, trusted)
    disclosures = Disclosures(values, scratch)
    head = Head(0, wire.GENESIS)
    while not (end := signatures.check(head)):
        with receipts.blaming(head.seq + 1):
            if not receipts.current:
                raise ValueError(f"it is missing, though receipt {signatures.next.head.seq} was signed")
            head, body = _read_receipt(receipts, head, signatures.tenant_id)
            concealed = concealed_hashes(body)
        disclosures.check(head.seq, concealed, body)
        receipts.advance()

    disclosures.finish()
    if receipts.current:
        raise receipts.damaged(head.seq + 1, "it comes after the last one that was signed")
    _check_files(end, receipts, values, heads)
    return Verified(end, signatures.signers, disclosures.erased)


def _read_receipt(lines: Lines, previous: Head, tenant_id: str) -> tuple[Head, dict[str, Any]]:
    match wire.parse(lines.text()):
        case {"seq": int(seq), "prev_hash": str(prev_hash), "hash": str(hash_), "body": dict(body)}:
            if seq != previous.seq + 1:
                raise ValueError(f"receipt {seq} stands in its place")
        case _:
            raise ValueError("the line is not a receipt")
    if prev_hash != previous.hash:
        raise ValueError("it does not follow the receipt before it")
    hashed = wire.hashed_bytes(seq, prev_hash, canonical(body))
    if wire.receipt_hash(hashed) != hash_:
        raise ValueError("its content does not match its hash")
    if wire.receipt_line(hashed, hash_) != lines.current:
        raise ValueError("the line is not in the form that was sealed")
    if body.get("format") != wire.FORMAT or not isinstance(body.get("kind"), str):
        raise ValueError(f"its body is not of format {wire.FORMAT}, the one that this verifier reads")
    if body.get("tenant_id") != tenant_id:
        raise ValueError("it belongs to another tenant than the checkpoints")
    return Head(seq, hash_), body


def _check_files(end: Statement, receipts: Lines, values: Lines, heads: Lines) -> None:
    """Catches what no receipt's hash covers, such as a checkpoint taken out."""
    for lines in (receipts, values, heads):
        if not isinstance(end.files, dict) or end.files.get(lines.name) != lines.digest_so_far():
            raise Damaged(f"Every receipt matches its hash, but {lines.name} was changed after the export.")
    heads.advance()
    if heads.current:
        raise Damaged(f"Line {heads.number} of {heads.name} was added after the export.")
