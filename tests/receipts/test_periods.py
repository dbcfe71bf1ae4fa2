import json
from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction

from receipts import erasure
from receipts.chain import Entry, Personal, seal
from receipts.checkpoints import sign_checkpoint
from receipts.models import ChainHead, Disclosure
from receipts.reading import is_intact
from receipts.verifier.chain import verify
from receipts.verifier.command import summary
from receipts.verifier.kept import statements_in
from receipts.verifier.lines import Damaged, Uncheckable
from tests.receipts.chains import NOON, export, sealed, triggers_off

LATER = NOON + timedelta(days=9)
SECOND_DAY = {"first": date(2030, 1, 2), "last": date(2030, 1, 2), "now": LATER}


@pytest.fixture
def kept(tenant):
    """Two receipts a day for four days, each about a person of its own. Checkpoints at 1, 2, 5 and 8."""
    for seq in range(1, 9):
        now = NOON + timedelta(days=(seq - 1) // 2)
        with transaction.atomic():
            seal([Entry(tenant.id, "note", {"name": Personal(f"Zoë {seq}", (f"person:{seq}",))})], now=now)
        if seq in (1, 2, 5, 8):
            sign_checkpoint(tenant.id, now=now)
    return {each.seq: statements_in(each.text, "kept") for each in tenant.checkpoints.all()}


def test_a_period_runs_from_checkpoint_to_checkpoint_and_no_line_can_go(tenant, kept, tmp_path):
    call_command("export", "acme", tmp_path, "--from", "2030-01-02", "--to", "2030-01-02")

    assert [json.loads(line)["seq"] for line in (tmp_path / "receipts.jsonl").read_bytes().splitlines()] == [3, 4, 5]
    assert verify(tmp_path, None, kept[1] + kept[5] + kept[8]).last_kept == 5
    with pytest.raises(Uncheckable, match="nothing was compared"):
        verify(tmp_path, None, kept[2])
    for path in tmp_path.iterdir():
        lines = path.read_bytes().splitlines(keepends=True)
        for gone in range(len(lines)):
            path.write_bytes(b"".join(lines[:gone] + lines[gone + 1 :]))
            with pytest.raises(Damaged):
                verify(tmp_path, None)
        path.write_bytes(b"".join(lines))
    with pytest.raises(CommandError, match="No receipt was sealed in that period"):
        call_command("export", "acme", tmp_path, "--from", "2031-01-01")


def test_a_chain_that_was_cut_short_and_signed_again_is_exposed(tenant, other_tenant, kept, tmp_path):
    with triggers_off():
        tenant.receipts.filter(seq__gt=5).delete()
        tenant.checkpoints.filter(seq__gt=5).delete()
        ChainHead.objects.update(seq=5, hash=kept[5][0].head.hash)
    export(tenant.id, tmp_path / "cut", LATER)
    export(tenant.id, tmp_path / "older", NOON + timedelta(days=2))
    export(tenant.id, tmp_path / "period", LATER, first=date(2030, 1, 2))
    export(other_tenant.id, tmp_path / "other", LATER)

    for name in ("cut", "period"):
        with pytest.raises(Damaged, match="Receipt 6 is missing, though receipt 8 was signed"):
            verify(tmp_path / name, None, kept[5] + kept[8])
    older = verify(tmp_path / "older", None, kept[5] + kept[8])
    assert older.last_kept == 5 and "Receipts 6 to 8" in summary(older)[-1]
    with pytest.raises(Damaged, match="a kept checkpoint of"):
        verify(tmp_path / "other", None, kept[5])


def test_a_period_rewritten_and_padded_never_passes_and_an_export_through_the_kept_receipt_exposes_it(
    tenant, kept, tmp_path
):
    def exported(*more):
        call_command("export", "acme", tmp_path, "--to", "2030-01-02", *more)
        return tmp_path

    mine = kept[2] + kept[8]
    assert verify(exported("--through", "8"), None, mine).last_kept == 8
    with triggers_off():
        tenant.receipts.filter(seq__gt=2).delete()
        tenant.checkpoints.filter(seq__gt=2).delete()
        ChainHead.objects.update(seq=2, hash=kept[2][0].head.hash)
    for day, count in ((1, 2), (3, 4)):
        with transaction.atomic():
            seal([Entry(tenant.id, "note", {"forged": True}) for _ in range(count)], now=NOON + timedelta(days=day))
        sign_checkpoint(tenant.id, now=LATER)

    with pytest.raises(Uncheckable, match=r"Receipts 3 to 4 could not be checked.* --through 8`"):
        verify(exported(), None, mine)
    with pytest.raises(Damaged, match=r"Receipt 3 can't be trusted.* History was rewritten"):
        verify(exported("--through", "8"), None, mine)
    with pytest.raises(CommandError, match="cut short"):
        exported("--through", "99")


def test_erasing_takes_one_subjects_values_and_every_export_still_verifies(
    tenant, other_tenant, kept, tmp_path, monkeypatch
):
    theirs = sealed(other_tenant, {"name": Personal("Zoë 3", ("person:3",))})
    monkeypatch.setattr(erasure, "HASHES_A_RECEIPT", 1)

    assert erasure.erase(tenant.id, ["person:3", "person:7"], {"request": 12}, now=LATER) == 2
    assert erasure.erase(tenant.id, ["person:3"], now=LATER) == 0

    assert Disclosure.objects.get(about__overlap=["person:3", "person:7"]).receipt == theirs
    assert [each.body["request"] for each in tenant.receipts.filter(kind="erasure")] == [12, 12]
    assert all(map(is_intact, tenant.receipts.all()))
    export(tenant.id, tmp_path, **SECOND_DAY)
    assert verify(tmp_path, None).erased_later == 1
    [line] = (tmp_path / "erasures.jsonl").read_bytes().splitlines()
    (tmp_path / "erasures.jsonl").write_bytes(line.replace(b'"request":12', b'"request":13') + b"\n")
    with pytest.raises(Damaged, match=r"erasures.jsonl, line 1"):
        verify(tmp_path, None)
    export(tenant.id, tmp_path, LATER)
    assert (verify(tmp_path, None).erased, (tmp_path / "erasures.jsonl").exists()) == (2, False)

    tenant.receipts.get(seq=4).disclosures.all().delete()
    export(tenant.id, tmp_path, **SECOND_DAY)
    with pytest.raises(Damaged, match=r"Receipt 4 .* no erasure records that"):
        verify(tmp_path, None)
