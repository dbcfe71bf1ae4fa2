"""Writes a tenant's chain to a folder that can be verified with no database."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import TextField
from django.db.models.functions import Cast

from receipts import signing
from receipts.checkpoints import checked_head, sign_checkpoint
from receipts.format import CHECKPOINTS_FILE, DISCLOSURES_FILE, RECEIPTS_FILE, receipt_line
from receipts.models import Checkpoint, Disclosure, Receipt
from receipts.signing import Head

# The first names the tenant, so an export that is interrupted between two of these can be run again.
_FILES = (CHECKPOINTS_FILE, RECEIPTS_FILE, DISCLOSURES_FILE)


def export(tenant_id: UUID, folder: Path, *, now: datetime) -> Head:
    """Replaces only an earlier export of the same tenant. Raises OSError or ChainContradicted."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _refuse_to_clobber(folder, tenant_id)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as draft:
        sign_checkpoint(tenant_id, now=now)
        with _snapshot():
            head = _write_files(tenant_id, Path(draft), now)
        for name in _FILES:
            Path(draft, name).replace(folder / name)
    return head


def _refuse_to_clobber(folder: Path, tenant_id: UUID) -> None:
    present = [name for name in _FILES if os.path.lexists(folder / name)]
    if present and _exported_tenant(folder) != str(tenant_id):
        raise FileExistsError(f"its {present[0]} is not from an export of this tenant")


def _exported_tenant(folder: Path) -> str | None:
    try:
        with (folder / CHECKPOINTS_FILE).open(encoding="utf-8") as file:
            return signing.read_statement(file.readline(4096).rstrip("\n")).tenant_id
    except (OSError, ValueError, RecursionError):
        return None


@contextmanager
def _snapshot() -> Iterator[None]:
    """Without it, a value erased in mid-export would be absent while its erasure lay past the head."""
    chosen_by_the_caller = connection.in_atomic_block
    with transaction.atomic():
        if not chosen_by_the_caller:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def _write_files(tenant_id: UUID, folder: Path, now: datetime) -> Head:
    head = checked_head(tenant_id)
    files = {
        RECEIPTS_FILE: _append(folder / RECEIPTS_FILE, _receipts(tenant_id, head)),
        DISCLOSURES_FILE: _append(folder / DISCLOSURES_FILE, _disclosures(tenant_id, head)),
        CHECKPOINTS_FILE: _append(folder / CHECKPOINTS_FILE, _checkpoints(tenant_id, head)),
    }
    # Checkpoints alone can't show that an export is whole: cut back to an earlier one, it would still verify.
    key = signing.private_key(settings.SAYSO_SIGNING_KEY)
    closing = signing.sign(key, signing.EXPORT, tenant_id, head, now, files=files)
    _append(folder / CHECKPOINTS_FILE, [f"{closing}\n".encode()])
    return head


def _receipts(tenant_id: UUID, head: Head) -> Iterator[bytes]:
    rows = Receipt.objects.filter(tenant_id=tenant_id, seq__lte=head.seq).order_by("seq")
    for text, hash_ in rows.values_list("text", "hash").iterator(chunk_size=500):
        yield receipt_line(text.encode(), hash_)


def _disclosures(tenant_id: UUID, head: Head) -> Iterator[bytes]:
    rows = (
        Disclosure.objects.filter(receipt__tenant_id=tenant_id, receipt__seq__lte=head.seq)
        .order_by("receipt__seq", "hash")
        .values_list("receipt__seq", "hash", "salt", Cast("value", TextField()))
    )
    for row in rows.iterator(chunk_size=50):  # one value can be megabytes
        yield ('{{"seq":{},"hash":"{}","salt":"{}","value":{}}}\n'.format(*row)).encode()


def _checkpoints(tenant_id: UUID, head: Head) -> Iterator[bytes]:
    rows = Checkpoint.objects.filter(tenant_id=tenant_id, seq__lte=head.seq).order_by("seq")
    for text in rows.values_list("text", flat=True).iterator():
        yield f"{text}\n".encode()


def _append(path: Path, lines: Iterable[bytes]) -> str:
    """Returns the SHA-256 of what it wrote."""
    written = sha256()
    path.touch(mode=0o600)
    with path.open("ab") as file:
        for line in lines:
            file.write(line)
            written.update(line)
        file.flush()
        os.fsync(file.fileno())
    return written.hexdigest()
