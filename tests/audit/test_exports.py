from io import BytesIO
from zipfile import ZipFile

import pytest

from inbox.audit import forms, uploads
from receipts import archives, export, tasks
from receipts.checkpoints import ChainContradicted
from tests.audit.steps import download, upload
from tests.inbox.reading import read, submit
from tests.receipts.chains import rewrite_history, sealed


def test_an_export_streams_with_progress_one_at_a_time(desk, monkeypatch):
    for _ in range(3):
        sealed(desk.tenant)
    monkeypatch.setattr(archives, "_CHUNK", 0)
    monkeypatch.setattr(export, "_PAGE", 1)
    chunks = iter(desk.browser("auditor").post("/audit/export", {"tenant": desk.tenant.id}))

    begun = [next(chunks) for _ in range(4)]

    assert "Auditor Exported receipts 1 to 4" in read(desk, "admin", "/audit/log").text
    assert "Sent 1 of 4 receipts" in read(desk, "auditor", "/audit/export/progress").text
    assert "Another export" in submit(desk, "admin", "/audit/export", 409).text
    whole = b"".join([*begun, *chunks])
    assert "your last export: 4 receipts" in read(desk, "auditor", "/audit/export").text
    assert "The export is intact. Receipts: 4." in upload(desk, whole)
    assert "No receipt was sealed" in submit(desk, "auditor", "/audit/export", 400, first="2040-01-01").text

    rewrite_history(desk.tenant)
    with pytest.raises(ChainContradicted):
        tasks.checkpoint()
    assert "Receipt 5 is not the one that was signed" in submit(desk, "auditor", "/audit/export", 400).text
    assert "has refused to sign the chain" in read(desk, "auditor", "/audit").text


def repacked(content, change):
    packed = BytesIO()
    with ZipFile(BytesIO(content)) as old, ZipFile(packed, "w") as new:
        for name, text in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, text)
    return packed.getvalue()


def test_a_bad_upload_is_told_what_is_wrong(desk, other_desk, monkeypatch):
    sealed(desk.tenant)
    good = download(desk)
    edited = repacked(good, lambda old: {name: text.replace(b"rejected", b"verified") for name, text in old.items()})

    assert "Receipt 2 can't be trusted: its content does not match its hash (receipts.jsonl, line 2)" in upload(
        desk, edited
    )
    assert "holds no receipts.jsonl" in upload(desk, repacked(good, lambda files: {"other": b""}))
    for content in (b"Hello", good[:-40], good[:200] + bytes(50) + good[250:]):
        assert "The export is damaged" in upload(desk, content)
    assert "of another organisation" in upload(desk, download(other_desk), status=400)
    monkeypatch.setattr(uploads, "LARGEST_UNPACKED", 100)
    assert "unpacks to more than" in upload(desk, good, status=400)
    monkeypatch.setattr(forms, "LARGEST_UPLOAD", 100)
    assert "Check it with the command" in upload(desk, good, status=400)
