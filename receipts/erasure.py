"""Erases personal values, and records that on the chain."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet

from receipts import terms
from receipts.chain import Entry, seal
from receipts.models import Disclosure, Receipt, Term
from receipts.triggers import ERASING
from receipts.verifier.format import ERASURE

HASHES_A_RECEIPT = 1_000


@transaction.atomic
def erase(tenant_id: UUID, about: Collection[str], facts: dict[str, Any] | None = None, *, now: datetime) -> int:
    """Deletes every value about any of these, such as `person:EMAIL`, and returns how many there were.

    `facts` go on the erasure's receipts for good, so they must not name the subject. It seals, so call it last.
    """
    values = Disclosure.objects.filter(receipt__tenant_id=tenant_id, about__overlap=list(map(Disclosure.label, about)))
    entries = _delete(tenant_id, values, facts or {})
    seal(entries, now=now)
    return sum(len(entry.body["erased"]) for entry in entries)


@contextmanager
def sealed(
    tenant_id: UUID, values: QuerySet[Disclosure], facts: dict[str, Any], then: Sequence[Entry], *, now: datetime
) -> Iterator[None]:
    """Deletes these values and seals that, even if there are none. Inside, `triggers.erasable` lets history change."""
    entries = _delete(tenant_id, values, facts) or [Entry(tenant_id, ERASURE, facts | {"erased": []})]
    seal([*entries, *then], now=now)
    _allow(str(entries[0].id))
    yield
    _allow("")


def _allow(receipt_id: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, true)", [ERASING, receipt_id])


def _delete(tenant_id: UUID, values: QuerySet[Disclosure], facts: dict[str, Any]) -> list[Entry]:
    terms.lock(tenant_id)
    rows = list(values.order_by("receipt__seq", "hash").values_list("id", "hash", "receipt__seq"))
    entries = []
    for start in range(0, len(rows), HASHES_A_RECEIPT):
        ids, hashes, places = zip(*rows[start : start + HASHES_A_RECEIPT], strict=True)
        Term.objects.filter(source__in=ids).delete()
        Disclosure.objects.filter(id__in=ids).delete()
        erased = {"erased": sorted(hashes), "first_seq": places[0], "last_seq": places[-1]}
        entries.append(Entry(tenant_id, ERASURE, facts | erased))
    return entries


def may_reach(erasure: Receipt, first: int, last: int) -> bool:
    """Whether it may have erased a value of one of these receipts."""
    body = erasure.body
    return body.get("first_seq", first) <= last and body.get("last_seq", last) >= first
