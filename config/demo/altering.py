"""Alters a copy of an export, as someone who wanted to hide a payment would."""

import json
from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from receipts.verifier.format import RECEIPTS_FILE


class Altered(NamedTuple):
    archive: bytes
    seq: int


def altered(archive: bytes) -> Altered:
    """The receipt of the latest refund that was paid says that it was rejected."""
    copy = BytesIO()
    with ZipFile(BytesIO(archive)) as original, ZipFile(copy, "w", ZIP_DEFLATED) as forged:
        lines = original.read(RECEIPTS_FILE).splitlines(keepends=True)
        place = next(place for place in reversed(range(len(lines))) if _is_paid_refund(lines[place]))
        lines[place] = lines[place].replace(b'"state":"verified"', b'"state":"rejected"')
        for name in original.namelist():
            forged.writestr(name, b"".join(lines) if name == RECEIPTS_FILE else original.read(name))
    return Altered(copy.getvalue(), json.loads(lines[place])["seq"])


def _is_paid_refund(line: bytes) -> bool:
    body = json.loads(line)["body"]
    return body["kind"] == "decision" and body["state"] == "verified" and body["action"]["name"] == "refund.issue"
