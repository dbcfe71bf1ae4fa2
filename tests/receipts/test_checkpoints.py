import json
from io import StringIO

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from django.core.management import call_command

from receipts import checkpoints, tasks
from receipts.checkpoints import ChainContradicted, sign_checkpoint, sign_moved_heads
from receipts.models import ChainHead, Checkpoint, Receipt
from tests.receipts.chains import NOON, rewrite_history, sealed, triggers_off


def signed():
    return sorted(Checkpoint.objects.values_list("tenant__slug", "seq"))


def test_the_task_signs_each_head_that_has_moved(tenant, other_tenant, django_assert_num_queries):
    sealed(tenant)
    tasks.checkpoint()
    sealed(tenant), sealed(tenant), sealed(other_tenant)
    tasks.checkpoint()

    with django_assert_num_queries(1):
        tasks.checkpoint()

    assert tasks.checkpoint.name == "receipts.checkpoint"
    assert signed() == [("acme", 1), ("acme", 3), ("globex", 1)]


def test_a_checkpoint_verifies_as_documented_with_the_printed_key(tenant):
    receipt = sealed(tenant)
    sign_checkpoint(tenant.id, now=NOON)
    printed = StringIO()
    call_command("public_key", stdout=printed)

    fields = json.loads(Checkpoint.objects.get().text)
    signature = bytes.fromhex(fields.pop("signature"))
    message = "sayso-receipts-1\n" + json.dumps(fields, sort_keys=True, separators=(",", ":"))

    load_pem_public_key(printed.getvalue().encode()).verify(signature, message.encode())
    assert (fields["tenant_id"], fields["seq"], fields["hash"]) == (str(tenant.id), 1, receipt.hash)


def shorten(tenant):
    with triggers_off():
        tenant.receipts.filter(seq__gt=1).delete()
        ChainHead.objects.filter(tenant=tenant).update(seq=1, hash=tenant.receipts.get().hash)


def shorten_and_regrow(tenant):
    shorten(tenant)
    for _ in range(4):
        sealed(tenant)


def empty(tenant):
    with triggers_off():
        tenant.receipts.all().delete()
        ChainHead.objects.filter(tenant=tenant).delete()


def rewrite_with_the_checkpoint(tenant):
    old = tenant.receipts.get(seq=2).hash
    rewrite_history(tenant)
    new = tenant.receipts.get(seq=2).hash
    with triggers_off():
        tenant.checkpoints.update(hash=new, text=tenant.checkpoints.get().text.replace(old, new))


def edit_an_unsigned_receipt(tenant):
    with triggers_off():
        Receipt.objects.filter(seq=3).update(text=tenant.receipts.get(seq=3).text.replace("rej", "acc"))


def remove_the_last_receipt(tenant):
    with triggers_off():
        tenant.receipts.filter(seq=4).delete()


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (rewrite_history, "Receipt 2 is not the one that was signed"),
        (shorten, "ends at receipt 1, but receipt 2 was signed"),
        (shorten_and_regrow, "Receipt 2 is not the one that was signed"),
        (empty, "ends at receipt 0"),
        (rewrite_with_the_checkpoint, "checkpoint at receipt 2 was changed"),
        (edit_an_unsigned_receipt, "Receipt 3 was changed"),
        (remove_the_last_receipt, "end at 3"),
    ],
)
def test_a_damaged_chain_is_not_signed_and_holds_up_no_other(tenant, other_tenant, caplog, damage, complaint):
    sealed(tenant), sealed(tenant)
    sign_checkpoint(tenant.id, now=NOON)
    sealed(tenant), sealed(tenant), sealed(other_tenant)
    damage(tenant)

    with pytest.raises(ChainContradicted, match=f"acme: .*{complaint}"):
        sign_moved_heads(now=NOON)

    assert signed() == [("acme", 2), ("globex", 1)]
    assert complaint in caplog.text


def test_a_stretch_of_several_pages_is_signed(tenant, monkeypatch):
    monkeypatch.setattr(checkpoints, "_PAGE", 2)
    for _ in range(5):
        sealed(tenant)

    sign_checkpoint(tenant.id, now=NOON)

    assert signed() == [("acme", 5)]
