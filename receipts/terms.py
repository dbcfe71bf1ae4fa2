"""The index that finds receipts by words. It follows the chain from behind, so that sealing pays nothing for it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from hashlib import blake2b
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from org.compiled import by_key
from receipts import bulk
from receipts.models import Bookmark, ChainHead, Receipt, Term

PAGE = 250
_JOINED_AS_WRITTEN = ("join_collapse_limit = 1", "enable_hashjoin = off", "max_parallel_workers_per_gather = 0")
# Gives each word with its receipt, and the id of the disclosure that it is from, if any.
Reader = Callable[[Sequence[Receipt]], Iterable[tuple[Receipt, str, int | None]]]


def key_of(word: str) -> int:
    return int.from_bytes(blake2b(word.casefold().encode(errors="replace"), digest_size=8).digest(), signed=True)


def behind() -> list[UUID]:
    """The tenants with receipts that can't be found by a word yet, those with the fewest first."""
    heads = ChainHead.objects.annotate(lag=F("seq") - Coalesce("tenant__bookmark__seq", Value(0)))
    return list(heads.filter(lag__gt=0).order_by("lag").values_list("tenant_id", flat=True))


def lock(tenant_id: UUID) -> Bookmark:
    return Bookmark.objects.select_for_update().get_or_create(tenant_id=tenant_id)[0]


def catch_up(tenant_id: UUID, read: Reader) -> int:
    """Indexes one page of receipts, and returns how many are left."""
    head = ChainHead.objects.filter(tenant_id=tenant_id).values_list("seq", flat=True).first() or 0
    if not head or Bookmark.objects.filter(tenant_id=tenant_id, seq__gte=head).exists():
        return 0
    with transaction.atomic():
        by_key()
        mark = lock(tenant_id)
        last = max(min(mark.seq + PAGE, head), mark.seq)
        receipts = list(Receipt.objects.filter(tenant_id=tenant_id, seq__gt=mark.seq, seq__lte=last))
        rows = [
            Term(tenant_id=tenant_id, key=key_of(word), sealed_at=receipt.sealed_at, seq=receipt.seq, source=source)
            for receipt, word, source in read(receipts)
        ]
        bulk.insert(rows, keep_existing=True)
        mark.seq = last
        mark.save()
    return max(head - last, 0)


def newest_with(tenant_id: UUID, words: Collection[str], when: Q, most: int, allowed: Q | None = None) -> list[int]:
    """The places of the receipts that have all the words. `when` and `allowed` may name `sealed_at` and `seq`."""
    lists = [Term.objects.filter(when, tenant_id=tenant_id, key=key) for key in set(map(key_of, words))]
    first, *others = sorted(lists, key=_reach) if len(lists) > 1 else lists
    also = (Exists(each.filter(sealed_at=OuterRef("sealed_at"), seq=OuterRef("seq"))) for each in others)
    found = first.filter(*also).filter(allowed or Q())  # last, since it costs the most
    with _in_the_order_of_the_index() if others else nullcontext():
        return list(found.order_by("-sealed_at", "-seq").values_list("seq", flat=True)[:most])


def _reach(terms: QuerySet[Term]) -> int:
    """The place of a word's thousandth newest receipt, or 0. It is lowest for the rarest."""
    return next(iter(terms.order_by("-sealed_at", "-seq").values_list("seq", flat=True)[1_000:1_001]), 0)


@contextmanager
def _in_the_order_of_the_index() -> Iterator[None]:
    """Postgres expects two words to meet once, so it would hash all that have either, and not stop at a full page."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(";".join(f"SET LOCAL {each}" for each in _JOINED_AS_WRITTEN))
        yield
        transaction.set_rollback(True)  # or the settings would last as long as a transaction around this one
