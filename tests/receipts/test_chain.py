import threading
from contextlib import suppress
from datetime import datetime
from functools import partial
from hashlib import sha256
from uuid import uuid4

import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.transaction import TransactionManagementError

from receipts import chain
from receipts.canonical import digest
from receipts.chain import Entry, Personal, seal
from receipts.checkpoints import checked_head, sign_checkpoint
from receipts.models import ChainHead, Disclosure, Receipt
from tests.receipts.chains import NOON, in_parallel, sealed


def test_each_receipt_hashes_its_place_and_its_body(tenant):
    first, second = sealed(tenant, {"n": 1}), sealed(tenant, {"n": 2})

    body = {
        "n": 2,
        "format": 1,
        "kind": "note",
        "receipt_id": str(second.id),
        "tenant_id": str(tenant.id),
        "sealed_at": "2030-01-01T12:00:00.000000Z",
    }
    assert (first.seq, first.prev_hash) == (1, "0" * 64)
    assert Receipt.objects.get(seq=2).hash == digest({"seq": 2, "prev_hash": first.hash, "body": body})


def test_a_batch_extends_each_tenants_own_chain_in_order(tenant, other_tenant):
    sealed(tenant)

    receipts = seal([Entry(t.id, "note", {}) for t in (other_tenant, tenant, other_tenant)], now=NOON)

    assert [receipt.seq for receipt in receipts] == [1, 2, 2]
    assert checked_head(other_tenant.id).hash == receipts[2].hash


@pytest.mark.parametrize("count", [2, 200])
def test_a_batch_costs_three_statements(tenant, other_tenant, django_assert_num_queries, count):
    entries = [Entry((tenant, other_tenant)[n % 2].id, "note", {"n": Personal(n)}) for n in range(count)]

    with django_assert_num_queries(3):
        seal(entries, now=NOON)


def test_a_personal_value_enters_the_chain_only_as_a_salted_hash(tenant):
    name = Personal("Zoë", ("zoe@acme.test",))

    receipt = sealed(tenant, {"deep": [{"name": name}], "again": name})

    kept = Disclosure.objects.filter(about__contains=["zoe@acme.test"])
    hashes = {sha256(f'{{"salt":"{each.salt}","value":"Zoë"}}'.encode()).hexdigest() for each in kept}
    assert hashes == {receipt.body["deep"][0]["name"]["$personal"], receipt.body["again"]["$personal"]}
    assert len(hashes) == 2
    assert "Zo" not in receipt.text


@pytest.mark.parametrize("whom", ["a\0b", "".join(uuid4().hex for _ in range(500))], ids=["nul", "long"])
def test_a_name_that_postgres_cannot_index_is_still_found(tenant, whom):
    sealed(tenant, {"value": Personal(1, (whom,))})

    assert Disclosure.objects.filter(about__contains=[Disclosure.label(whom)]).count() == 1


def test_receipts_are_listed_by_what_they_refer_to(tenant):
    decision = uuid4()
    seal([Entry(tenant.id, "note", {}, ref=ref) for ref in (decision, None, decision)], now=NOON)

    assert sorted(Receipt.objects.filter(ref=decision).values_list("seq", flat=True)) == [1, 3]


@pytest.mark.parametrize(
    "body", [{"kind": "other"}, {"n": float("nan")}, {"n": Personal(2**53)}, {"n": Personal([Personal(1)])}]
)
def test_a_body_that_cannot_be_sealed_writes_nothing(tenant, django_assert_num_queries, body):
    entries = [Entry(tenant.id, "note", {"fine": Personal(1)}), Entry(tenant.id, "note", body)]

    with django_assert_num_queries(0), pytest.raises(ValueError):
        seal(entries, now=NOON)


def test_a_time_without_a_zone_is_refused(tenant):
    with pytest.raises(ValueError, match="time zone"):
        seal([Entry(tenant.id, "note", {})], now=datetime.fromisoformat("2030-01-01T12:00"))


@pytest.mark.django_db(transaction=True)
def test_sealing_outside_a_transaction_is_refused(tenant):
    with pytest.raises(TransactionManagementError):
        seal([Entry(tenant.id, "note", {})], now=NOON)


@pytest.mark.django_db(transaction=True)
def test_sealers_that_name_tenants_in_opposite_orders_all_succeed(tenant, other_tenant):
    def seal_many(*tenants):
        for _ in range(15):
            with transaction.atomic():
                seal([Entry(each.id, "note", {}) for each in tenants], now=NOON)

    in_parallel(*[partial(seal_many, tenant, other_tenant), partial(seal_many, other_tenant, tenant)] * 2)

    assert [checked_head(each.id).seq for each in (tenant, other_tenant)] == [60, 60]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("locked", "receipts"), [(True, 3), (False, 2)], ids=["locked", "control"])
def test_the_lock_gives_two_sealers_a_place_each(tenant, monkeypatch, locked, receipts):
    sealed(tenant)
    read_heads = chain._lock_heads if locked else ChainHead.objects.in_bulk
    both_have_read = threading.Barrier(2)

    def read_then_wait(tenant_ids):
        heads = read_heads(tenant_ids)
        with suppress(threading.BrokenBarrierError):
            both_have_read.wait(0.5 if locked else 10)
        return heads

    def try_to_seal():
        with suppress(IntegrityError):
            sealed(tenant)

    monkeypatch.setattr(chain, "_lock_heads", read_then_wait)
    in_parallel(try_to_seal, try_to_seal)

    assert tenant.receipts.count() == receipts


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE receipts_receipt SET kind = 'other'",
        "DELETE FROM receipts_receipt",
        "TRUNCATE receipts_receipt CASCADE",
        "UPDATE receipts_checkpoint SET seq = 9",
        "DELETE FROM receipts_checkpoint",
        "TRUNCATE receipts_checkpoint",
        "UPDATE receipts_disclosure SET value = '1'",
        "TRUNCATE receipts_disclosure",
        "UPDATE receipts_chainhead SET seq = 0",
        "UPDATE receipts_chainhead SET hash = 'other'",
        "DELETE FROM receipts_chainhead",
        "TRUNCATE receipts_chainhead",
    ],
)
def test_the_database_refuses_to_change_history(tenant, statement):
    sealed(tenant)
    sign_checkpoint(tenant.id, now=NOON)
    connection.check_constraints()  # TRUNCATE would otherwise stop at the deferred checks

    with (
        pytest.raises(DatabaseError, match=r"Cannot .* receipts_"),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute("SET LOCAL sayso.allow_truncate TO ''")
        cursor.execute(statement)
