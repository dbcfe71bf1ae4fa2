"""The bytes of format 1, as docs/receipts.md describes them. Released receipts depend on every line here."""

import json
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from .canonical import digest

FORMAT = 1
GENESIS = "0" * 64
ERASURE = "erasure"
RESTORE = "restore"

RECEIPTS_FILE = "receipts.jsonl"
DISCLOSURES_FILE = "disclosures.jsonl"
CHECKPOINTS_FILE = "checkpoints.jsonl"
ERASURES_FILE = "erasures.jsonl"


def timestamp(moment: datetime) -> str:
    if moment.utcoffset() is None:
        raise ValueError("A time on the chain needs a time zone.")
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def hashed_bytes(seq: int, prev_hash: str, canonical_body: bytes) -> bytes:
    """The canonical form of `{seq, prev_hash, body}`, from a body that is canonical already."""
    return b'{"body":' + canonical_body + _place(seq, prev_hash)


def is_placed_at(hashed: bytes, seq: int, prev_hash: str) -> bool:
    return hashed.endswith(_place(seq, prev_hash))


def receipt_hash(hashed: bytes) -> str:
    return sha256(hashed).hexdigest()


def receipt_line(hashed: bytes, hash_: str) -> bytes:
    """The canonical form of `{seq, prev_hash, hash, body}`, as a line of an export."""
    body, separator, place = hashed.rpartition(b',"prev_hash":')
    return b'%b,"hash":"%b"%b%b\n' % (body, hash_.encode(), separator, place)


def disclosure_hash(salt: str, value: Any) -> str:
    return digest({"salt": salt, "value": value})


def erased_hashes(body: dict[str, Any]) -> list[str]:
    """The disclosures whose erasure this body records."""
    listed = body.get("erased")
    if body.get("kind") != ERASURE or not isinstance(listed, list):
        return []
    return [hash_ for hash_ in listed if isinstance(hash_, str)]


def parse(text: str) -> Any:
    """Reads JSON so that it canonicalises as it did when it was written. Raises ValueError."""
    return _DECODER.decode(text)


def _place(seq: int, prev_hash: str) -> bytes:
    return b',"prev_hash":"%b","seq":%d}' % (prev_hash.encode(), seq)


def _number(digits: str) -> int | float:
    # The canonical form of 1e16 is all digits, and as an int it would be out of RFC 8785's range.
    number = int(digits)
    return number if abs(number) < 2**53 else float(digits)


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(members)
    if len(found) != len(members):
        raise ValueError("a key is repeated")
    return found


_DECODER = json.JSONDecoder(parse_int=_number, object_pairs_hook=_object)
