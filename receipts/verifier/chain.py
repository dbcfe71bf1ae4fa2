"""Walks an export's files side by side, in one pass."""

import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import orjson

from . import format as wire
from .canonical import canonical, canonical_of_text
from .disclosures import Disclosures
from .lines import Damaged, Lines
from .markers import concealed_in
from .signatures import Signatures
from .signing import Head, Statement
from .sources import Opener, Source, opened


@dataclass(frozen=True)
class Verified:
    start: Head  # the receipt before its first
    is_period: bool
    closing: Statement
    signers: set[str]  # key ids
    erased: int
    erased_later: int  # of those, by erasures that lie past its end
    last_kept: int | None  # the last receipt that a kept checkpoint has matched
    furthest_kept: int
    restores: list[int]  # the receipts that record one
    set_aside: int  # kept checkpoints, of the history that those lost

    @property
    def count(self) -> int:
        return self.closing.head.seq - self.start.seq


def verify(
    source: Source,
    trusted: set[bytes] | None,
    kept: Collection[Statement] = (),
    *,
    accepts_restores: bool = False,
    most_bytes: int | None = None,
    on_receipt: Callable[[], object] = lambda: None,
) -> Verified:
    """Raises Damaged, Uncheckable or OSError. With `trusted` None, any key may have signed."""
    with (
        opened(source, most_bytes) as lines_of,
        closing(sqlite3.connect("")) as scratch,  # in memory until it grows, then in a temporary file
    ):
        receipts, values, heads = map(lines_of, (wire.RECEIPTS_FILE, wire.DISCLOSURES_FILE, wire.CHECKPOINTS_FILE))
        signatures = Signatures(heads, trusted, kept, accepts_restores=accepts_restores)
        disclosures = Disclosures(values, scratch)
        end = _walk(receipts, disclosures, signatures, on_receipt)
        erased_within = disclosures.erased
        later = _read_later_erasures(lines_of, end, disclosures)
        disclosures.finish()
        _check_files(end, heads, receipts, values, *later)
        signatures.finish(end)
    return Verified(
        start=signatures.start,
        is_period=signatures.is_period,
        closing=end,
        signers=signatures.signers,
        erased=disclosures.erased,
        erased_later=disclosures.erased - erased_within,
        last_kept=signatures.last_kept,
        furthest_kept=signatures.furthest_kept,
        restores=signatures.restores,
        set_aside=signatures.set_aside,
    )


def _walk(
    receipts: Lines, disclosures: Disclosures, signatures: Signatures, on_receipt: Callable[[], object]
) -> Statement:
    head = signatures.start
    while not (end := signatures.check(head)):
        with receipts.blaming(head.seq + 1):
            if not receipts.current:
                raise ValueError(f"it is missing, though receipt {signatures.next.head.seq} was signed")
            head, body = _read_receipt(receipts, signatures.tenant_id, head)
            concealed = concealed_in(receipts.current)
        if body["kind"] == wire.RESTORE:
            signatures.meet_restore(head.seq, body.get("sealed_at"))
        disclosures.excuse(body)
        disclosures.check(head.seq, concealed)
        receipts.advance()
        on_receipt()
    if receipts.current:
        raise receipts.damaged(head.seq + 1, "it comes after the last one that was signed")
    return end


def _read_receipt(lines: Lines, tenant_id: str, previous: Head | None) -> tuple[Head, dict[str, Any]]:
    text, line = lines.text(), lines.current[:-1]
    # Text that equals its own canonical form repeats no key, so the quick parser will do.
    is_canonical = canonical_of_text(text) == line
    match fields := orjson.loads(line) if is_canonical else wire.parse(text):
        case {"seq": int(seq), "prev_hash": str(prev_hash), "hash": str(hash_), "body": dict(body)}:
            if previous and seq != previous.seq + 1:
                raise ValueError(f"receipt {seq} stands in its place")
        case _:
            raise ValueError("the line is not a receipt")
    if previous and prev_hash != previous.hash:
        raise ValueError("it does not follow the receipt before it")
    if len(fields) != 4 or not (is_canonical or canonical(fields) == line):
        raise ValueError("the line is not in the form that was sealed")
    sealed = line[len(b'{"body":') : line.rindex(b',"hash":')]
    hashed = wire.hashed_bytes(seq, prev_hash, sealed)
    if wire.receipt_hash(hashed) != hash_ or wire.receipt_line(hashed, hash_) != lines.current:
        raise ValueError("its content does not match its hash")
    if body.get("format") != wire.FORMAT or not isinstance(body.get("kind"), str):
        raise ValueError(f"its body is not of format {wire.FORMAT}, the one that this verifier reads")
    if body.get("tenant_id") != tenant_id:
        raise ValueError("it belongs to another tenant than the checkpoints")
    return Head(seq, hash_), body


def _read_later_erasures(lines_of: Opener, end: Statement, disclosures: Disclosures) -> list[Lines]:
    if not (isinstance(end.files, dict) and wire.ERASURES_FILE in end.files):
        return []
    lines, last = lines_of(wire.ERASURES_FILE), end.head.seq
    while lines.current:
        with lines.blaming(last + 1):
            head, body = _read_receipt(lines, end.tenant_id, None)
            if head.seq <= last or body["kind"] != wire.ERASURE:
                raise ValueError("the line is not a later erasure")
        disclosures.excuse(body)
        last = head.seq
        lines.advance()
    return [lines]


def _check_files(end: Statement, heads: Lines, *others: Lines) -> None:
    """Catches what no receipt's hash covers, such as a checkpoint taken out."""
    for lines in (*others, heads):
        if not isinstance(end.files, dict) or end.files.get(lines.name) != lines.digest_so_far():
            raise Damaged(f"Every receipt matches its hash, but {lines.name} was changed after the export.")
    heads.advance()
    if heads.current:
        raise Damaged(f"Line {heads.number} of {heads.name} was added after the export.")
