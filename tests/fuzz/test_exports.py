import io
import json
import zipfile
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from receipts.verifier import signing
from receipts.verifier.chain import verify
from receipts.verifier.command import summary
from receipts.verifier.format import parse
from receipts.verifier.kept import statements_in
from receipts.verifier.lines import Damaged, Uncheckable
from tests.fuzz.damage import changed, spliced
from tests.fuzz.runs import quick_and_thorough

RELEASED = Path(__file__).parents[1] / "receipts" / "format_1"
FILES = {path.name: path.read_bytes() for path in sorted(RELEASED.glob("*.jsonl"))}
KEY = signing.public_key((RELEASED / "public-key.txt").read_bytes())
PIECES = [
    b"",
    *(bytes([each]) for each in b'\n\r "\\{}[],:0-.e\0\xff'),
    b"\\ud800",
    b"1e999",
    b"[" * 2_000,
    b"9" * 5_000,
]
STRANGER = Ed25519PrivateKey.from_private_bytes(bytes(32))


def archive(files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as zipped:
        for name, content in files.items():
            zipped.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def passes(source, trusted, kept=()):
    try:
        return bool(summary(verify(source, trusted, kept)))
    except (Damaged, Uncheckable) as verdict:
        assert str(verdict)
        return False


def in_a_folder(folder, files):
    """An archive would hide a crash, as its own damage."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder


@quick_and_thorough(150, 20_000)
def test_an_export_passes_only_if_no_byte_has_changed(effort, tmp_path):
    @effort
    @given(st.one_of(*(spliced(data, PIECES).map(lambda new, name=name: {name: new}) for name, data in FILES.items())))
    def check(damage):
        assert passes(in_a_folder(tmp_path, FILES | damage), {KEY}) == (FILES | damage == FILES)

    assert passes(RELEASED, {KEY})
    check()


@quick_and_thorough(150, 20_000)
def test_a_damaged_archive_passes_only_if_its_files_are_whole(effort):
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)

    @effort
    @given(st.one_of(*(spliced(archive(FILES, method), PIECES[:-2]) for method in methods)))
    def check(data):
        if passes(io.BytesIO(data), {KEY}):
            assert {name: zipfile.ZipFile(io.BytesIO(data)).read(name) for name in FILES} == FILES

    check()


def signed_anew(parts):
    """Whatever it holds, with right hashes and signatures, as anyone with a key of their own could make it."""
    receipts, previous = b"", "0" * 64
    for seq, body in enumerate(parts["bodies"], 1):
        hashed = {"seq": seq, "prev_hash": previous, "body": body}
        previous = sha256(rfc8785.dumps(hashed)).hexdigest()
        receipts += rfc8785.dumps(hashed | {"hash": previous}) + b"\n"
    disclosures = b"".join(json.dumps(each).encode() + b"\n" for each in parts["disclosures"])
    files, statements = {"receipts.jsonl": receipts, "disclosures.jsonl": disclosures}, b""
    for fields in parts["statements"]:
        hashes = {name: sha256(data).hexdigest() for name, data in (files | {"checkpoints.jsonl": statements}).items()}
        worked_out = {"$head": previous, "$files": hashes}
        fields = {key: worked_out.get(str(value), value) for key, value in fields.items()}
        signature = STRANGER.sign(b"sayso-receipts-1\n" + rfc8785.dumps(fields)).hex()
        statements += rfc8785.dumps(fields | {"signature": signature}) + b"\n"
    return files | {"checkpoints.jsonl": statements}


@quick_and_thorough(150, 20_000)
def test_a_strangers_export_gets_a_verdict_whatever_it_holds_and_is_never_trusted(effort, tmp_path):
    bodies, disclosures = (
        [parse(line.decode()) for line in FILES[name].split(b"\n")[:-1]]
        for name in ("receipts.jsonl", "disclosures.jsonl")
    )
    bodies = [each["body"] for each in bodies]
    now, tenant = datetime(2030, 1, 1, tzinfo=UTC), bodies[0]["tenant_id"]
    usual = json.loads(signing.sign(STRANGER, "checkpoint", tenant, signing.Head(len(bodies), "$head"), now))
    del usual["signature"]
    period = usual | {"kind": "period", "seq": 0, "hash": "0" * 64, "chain_length": len(bodies)}
    sound = {"bodies": bodies, "disclosures": disclosures}
    sound["statements"] = [period, usual, usual | {"kind": "export", "files": "$files"}]
    assert passes(in_a_folder(tmp_path, signed_anew(sound)), None)

    def has_its_lists(parts):
        are_lists = parts.keys() == sound.keys() and all(isinstance(each, list) for each in parts.values())
        return are_lists and all(isinstance(each, dict) for each in parts["statements"])

    @effort
    @given(changed(sound).filter(has_its_lists))
    def check(parts):
        folder = in_a_folder(tmp_path, files := signed_anew(parts))
        passes(folder, None)
        assert not passes(folder, {KEY})
        try:
            passes(folder, None, statements_in(files["checkpoints.jsonl"].decode(), "The mail"))
        except Uncheckable as refusal:
            assert "The mail holds" in str(refusal)

    check()
