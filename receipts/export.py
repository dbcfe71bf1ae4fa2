"""The files of an export, a piece at a time.

No transaction stays open meanwhile. Receipts never change, and erasures are read last, so a value that goes in
mid-export has its erasure in the export too.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from itertools import chain

from django.db.models import TextField
from django.db.models.functions import Cast

from receipts import keys
from receipts.erasure import may_reach
from receipts.models import Checkpoint, Disclosure, Receipt
from receipts.spans import Span
from receipts.verifier import signing
from receipts.verifier.format import (
    CHECKPOINTS_FILE,
    DISCLOSURES_FILE,
    ERASURE,
    ERASURES_FILE,
    RECEIPTS_FILE,
    receipt_line,
)

Lines = Iterator[bytes]
Progress = Callable[[int], object]  # is told how many receipts are done

_PAGE = 500


def files(span: Span, *, now: datetime, progress: Progress = lambda done: None) -> Iterator[tuple[str, Lines]]:
    """Each file's name and lines. Read one to its end before asking for the next."""
    hashes: dict[str, str] = {}

    def hashing(name: str, lines: Iterable[bytes]) -> Lines:
        written = sha256()
        for line in lines:
            written.update(line)
            yield line
        hashes[name] = written.hexdigest()

    def closed(lines: Lines) -> Lines:
        yield from lines
        # Checkpoints alone can't show that an export is whole: cut back to an earlier one, it would still verify.
        yield f"{signing.sign(keys.newest(), signing.EXPORT, span.tenant_id, span.end, now, files=hashes)}\n".encode()

    yield RECEIPTS_FILE, hashing(RECEIPTS_FILE, _receipts(span, lambda done: progress(done // 2)))
    yield DISCLOSURES_FILE, hashing(DISCLOSURES_FILE, _disclosures(span, lambda n: progress((span.count + n) // 2)))
    erasures = _later_erasures(span)
    if first := next(erasures, None):
        yield ERASURES_FILE, hashing(ERASURES_FILE, chain([first], erasures))
    yield CHECKPOINTS_FILE, closed(hashing(CHECKPOINTS_FILE, _statements(span, now)))


def _pages(span: Span, progress: Progress) -> Iterator[tuple[int, int]]:
    for first in range(span.start.seq + 1, span.end.seq + 1, _PAGE):
        last = min(first + _PAGE - 1, span.end.seq)
        yield first, last
        progress(last - span.start.seq)


def _receipts(span: Span, progress: Progress) -> Lines:
    for page in _pages(span, progress):
        rows = Receipt.objects.filter(tenant_id=span.tenant_id, seq__range=page).order_by("seq")
        for text, hash_ in rows.values_list("text", "hash"):
            yield receipt_line(text.encode(), hash_)


def _disclosures(span: Span, progress: Progress) -> Lines:
    for page in _pages(span, progress):
        rows = (
            Disclosure.objects.filter(receipt__tenant_id=span.tenant_id, receipt__seq__range=page)
            .order_by("receipt__seq", "hash")
            .values_list("receipt__seq", "hash", "salt", Cast("value", TextField()))
        )
        for row in rows.iterator(chunk_size=100):  # one value can be megabytes
            yield ('{{"seq":{},"hash":"{}","salt":"{}","value":{}}}\n'.format(*row)).encode()


def _later_erasures(span: Span) -> Lines:
    rows = Receipt.objects.filter(tenant_id=span.tenant_id, kind=ERASURE, seq__gt=span.end.seq).order_by("seq")
    for erasure in rows.iterator(chunk_size=50):
        if may_reach(erasure, span.start.seq + 1, span.end.seq):
            yield receipt_line(erasure.text.encode(), erasure.hash)


def _statements(span: Span, now: datetime) -> Lines:
    opening = keys.handovers(span.tenant_id)
    if span.is_period:
        length = {} if span.chain_length is None else {"chain_length": span.chain_length}
        opening.append(signing.sign(keys.newest(), signing.PERIOD, span.tenant_id, span.start, now, **length))
    rows = Checkpoint.objects.filter(tenant_id=span.tenant_id, seq__range=(span.start.seq, span.end.seq))
    for text in chain(opening, rows.order_by("seq").values_list("text", flat=True).iterator()):
        yield f"{text}\n".encode()
