import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from hatchling.builders.wheel import WheelBuilder

from receipts.chain import Personal
from receipts.checkpoints import sign_checkpoint
from receipts.verifier import signing
from receipts.verifier.command import main
from tests.receipts.chains import NOON, erase, export, rewrite_history, sealed, triggers_off

FILES = ["receipts", "disclosures", "checkpoints"]


def new_key():
    return Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


def key_file(path, private_pem):
    path.write_text(signing.public_pem(signing.private_key(private_pem)))
    return path


def edit(folder, name, change):
    path = folder / f"{name}.jsonl"
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def swap(number, old, new):
    return lambda lines: [line.replace(old, new, 1) if n == number else line for n, line in enumerate(lines, 1)]


@pytest.fixture
def folder(tenant, tmp_path):
    """An export of four receipts with one value each, and checkpoints at 2 and 4."""
    for seq in range(1, 5):
        sealed(tenant, {"state": "rejected", "large": 1e16, "params": Personal(["Zoë\u2028", 5.0, 1e16])})
        if seq == 2:
            sign_checkpoint(tenant.id, now=NOON)
    export(tenant.id, tmp_path / "export", now=NOON)
    return tmp_path / "export"


@pytest.fixture
def verify(capsys, settings):
    installs_key = settings.SAYSO_SIGNING_KEY

    def run(*argv, home_key=installs_key):
        status = main([str(argument) for argument in argv], home_key)
        return status, "".join(capsys.readouterr())

    return run


def test_a_genuine_export_verifies(folder, verify):
    status, said = verify(folder)

    assert status == 0
    assert "Receipts: 4." in said
    assert "unchecked" not in said


def test_with_no_key_the_signer_is_said_to_be_unchecked(folder, verify):
    status, said = verify(folder, home_key=None)

    assert status == 0
    assert "signer is unchecked" in said


def test_a_given_key_is_trusted_in_place_of_the_homes(folder, verify, settings, tmp_path):
    right = key_file(tmp_path / "right.pem", settings.SAYSO_SIGNING_KEY)
    wrong = key_file(tmp_path / "wrong.pem", new_key())

    assert verify(folder, "--key", right, home_key=new_key())[0] == 0
    assert verify(folder, "--key", wrong)[0] == 1


def test_after_a_key_is_lost_both_keys_are_needed(folder, tenant, verify, settings, tmp_path):
    old = key_file(tmp_path / "old.pem", settings.SAYSO_SIGNING_KEY)
    settings.SAYSO_SIGNING_KEY = new_key()
    new = key_file(tmp_path / "new.pem", settings.SAYSO_SIGNING_KEY)
    sealed(tenant)
    export(tenant.id, folder, now=NOON)

    assert verify(folder, "--key", old, "--key", new)[0] == 0
    assert verify(folder, "--key", new)[0] == 1


DAMAGE = {
    "edited": ("receipts", swap(3, b"rejected", b"verified"), "Receipt 3 "),
    "removed": ("receipts", lambda x: x[:1] + x[2:], "Receipt 2 "),
    "cut-short": ("receipts", lambda x: x[:3], "Receipt 4 "),
    "cut-in-a-line": ("receipts", lambda x: [*x[:3], x[3][:-1]], "Receipt 4 "),
    "emptied": ("receipts", lambda x: [], "Receipt 1 "),
    "reordered": ("receipts", lambda x: [x[0], x[2], x[1], x[3]], "Receipt 2 "),
    "duplicated": ("receipts", lambda x: x[:2] + x[1:], "Receipt 3 "),
    "appended": ("receipts", lambda x: [*x, x[3]], "Receipt 5 "),
    "extra-field": ("receipts", swap(2, b"{", b'{"approved":true,'), "Receipt 2 "),
    "repeated-key": ("receipts", swap(2, b'"state"', b'"state":"verified","state"'), "Receipt 2 "),
    "same-float": ("receipts", swap(2, b"10000000000000000", b"10000000000000001"), "Receipt 2 "),
    "true-for-one": ("receipts", swap(1, b'"seq":1', b'"seq":true'), "Receipt 1 "),
    "misquoted": ("disclosures", swap(3, b"Zo", b"Jo"), "Receipt 3 "),
    "withheld": ("disclosures", lambda x: x[:1] + x[2:], "Receipt 2 "),
    "value-duplicated": ("disclosures", lambda x: x[:2] + x[1:], "Receipt 2 "),
    "values-reordered": ("disclosures", lambda x: [x[0], x[2], x[1], x[3]], "Receipt 2 "),
    "value-added": ("disclosures", lambda x: [*x, x[3].replace(b'"seq":4', b'"seq":5')], "Line 5 of disc"),
    "value-extra-field": ("disclosures", swap(2, b"{", b'{"note":1,'), "Receipt 2 "),
    "value-repeated-key": ("disclosures", swap(2, b"{", b'{"value":1,'), "Receipt 2 "),
    "value-respelt": ("disclosures", swap(2, b"5.0", b"5"), "disclosures.jsonl was changed"),
    "unsigned": ("checkpoints", lambda x: [], "Receipt 1 "),
    "not-closed": ("checkpoints", lambda x: x[:2], "closes the export is missing"),
    "checkpoint-removed": ("checkpoints", lambda x: x[1:], "checkpoints.jsonl was changed"),
    "checkpoint-duplicated": ("checkpoints", lambda x: x[:1] + x, "Receipt 3 "),
    "checkpoints-reordered": ("checkpoints", lambda x: [x[1], x[0], x[2]], "out of order"),
    "closed-twice": ("checkpoints", lambda x: [*x, x[2]], "Line 4 of checkpoints.jsonl"),
    "backdated": ("checkpoints", swap(2, b"2030-", b"2029-"), "Receipt 3 "),
    "checkpoint-extra-field": ("checkpoints", swap(3, b"{", b'{"a":1,'), "does not match its signature"),
    "checkpoint-repeated-key": ("checkpoints", swap(3, b"{", b'{"seq":1,'), "repeated"),
}


@pytest.mark.parametrize(("name", "change", "verdict"), DAMAGE.values(), ids=DAMAGE)
def test_damage_is_found_and_named(folder, verify, name, change, verdict):
    edit(folder, name, change)

    status, said = verify(folder)

    assert status == 1
    assert verdict in said
    assert verify(folder, home_key=None)[0] == 1


@pytest.mark.parametrize("name", FILES)
def test_garbage_anywhere_is_damage(folder, verify, name):
    genuine = (folder / f"{name}.jsonl").read_bytes().splitlines(keepends=True)
    first = json.loads(genuine[0])
    garbage = [b"", b"\xff\xfe\0", b"null", b"{}", b"NaN", b"[" * 100_000, b"9" * 5_000]
    for odd in (None, [], {"$personal": []}, "\ud800", float("nan"), 10**400, -1):
        garbage += [json.dumps(first | {key: odd}).encode() for key in first]

    for line in garbage:
        for place in (0, 1, len(genuine)):
            edit(folder, name, lambda _, at=place, line=line: [*genuine[:at], line + b"\n", *genuine[at + 1 :]])
            assert verify(folder)[0] == 1, (place, line[:200])


@pytest.mark.parametrize("name", FILES)
def test_no_byte_can_change_unnoticed(folder, verify, name):
    path = folder / f"{name}.jsonl"
    genuine = path.read_bytes()

    for at in range(0, len(genuine), 7):
        path.write_bytes(genuine[:at] + bytes([genuine[at] ^ 0x20]) + genuine[at + 1 :])
        assert verify(folder, home_key=None)[0] == 1, at


def test_an_export_cut_back_to_a_genuine_checkpoint_fails(folder, verify):
    edit(folder, "receipts", lambda lines: lines[:2])
    edit(folder, "disclosures", lambda lines: lines[:2])
    edit(folder, "checkpoints", lambda lines: lines[:1])

    status, said = verify(folder)

    assert status == 1
    assert "Receipt 3 " in said


@pytest.fixture
def forgery(folder, tenant, settings, tmp_path, verify):
    """The same chain rewritten in the database, and exported under a key of the forger's own."""
    rewrite_history(tenant)
    with triggers_off():
        tenant.checkpoints.all().delete()
    settings.SAYSO_SIGNING_KEY = new_key()
    export(tenant.id, tmp_path / "forgery", now=NOON)
    return tmp_path / "forgery"


def test_a_forgery_signed_with_another_key_fails(forgery, verify):
    status, said = verify(forgery)

    assert status == 1
    assert "not the trusted key" in said


def test_a_rehashed_chain_fails_against_the_genuine_checkpoints(folder, forgery, verify):
    shutil.copy(forgery / "receipts.jsonl", folder)

    status, said = verify(folder)

    assert status == 1
    assert "Receipt 1 can't be trusted: the chain from there to receipt 2 is not the one" in said


def test_a_value_may_be_absent_after_its_erasure(folder, tenant, verify):
    erase(tenant.receipts.get(seq=2))
    export(tenant.id, folder, now=NOON)

    status, said = verify(folder)

    assert status == 0
    assert "Erased values: 1." in said


def test_a_value_deleted_from_the_database_needs_its_own_erasure(folder, tenant, verify):
    tenant.receipts.get(seq=3).disclosures.all().delete()
    erase(tenant.receipts.get(seq=2))
    export(tenant.id, folder, now=NOON)

    status, said = verify(folder)

    assert status == 1
    assert "Receipt 3 " in said


def test_what_cannot_be_checked_gets_a_sentence(folder, verify):
    (folder / "disclosures.jsonl").unlink()

    for argv, home_key, sentence in [
        ([folder], None, "disclosures.jsonl: No such file"),
        ([folder], "nonsense", "not an Ed25519 private key"),
        ([folder, "--key", folder / "nothing"], None, "can't read"),
        ([folder, "--key", folder / "receipts.jsonl"], None, "not an Ed25519 public key"),
        ([], None, "required: DIR"),
    ]:
        status, said = verify(*argv, home_key=home_key)
        assert status == 2
        assert sentence in said


def test_the_clients_wheel_verifies_with_no_django_and_no_server(folder, tmp_path):
    [wheel] = WheelBuilder(str(Path(__file__).parents[2] / "sdk")).build(directory=str(tmp_path), versions=["standard"])
    program = (
        f"import sys; sys.path.insert(0, {wheel!r}); sys.modules |= dict.fromkeys(['django', 'receipts', 'pydantic']);"
        " from sayso_verifier.__main__ import main; sys.exit(main())"
    )

    finished = subprocess.run([sys.executable, "-I", "-c", program, folder], capture_output=True, text=True)

    assert "The export is intact. Receipts: 4." in finished.stdout


def test_the_servers_wheel_verifies_and_has_the_verifier_in_the_client_that_it_hands_out(tmp_path):
    released = Path(__file__).parent / "format_1"
    [wheel] = WheelBuilder(str(Path(__file__).parents[2])).build(directory=str(tmp_path), versions=["standard"])
    for place, module in ((wheel, "config.cli"), (f"{wheel}/config/_sdk", "sayso_verifier.__main__")):
        program = (
            f"import sys; sys.path.insert(0, {place!r}); sys.modules['django'] = None; import {module} as start;"
            " start.main(); print([each for name, each in sys.modules.items() if name.endswith('verifier.chain')])"
        )
        arguments = ["verify"] * (place == wheel) + [released, "--key", released / "public-key.txt"]

        finished = subprocess.run([sys.executable, "-I", "-c", program, *arguments], capture_output=True, text=True)

        assert "The export is intact." in finished.stdout and wheel in finished.stdout, finished.stderr


def test_an_export_from_the_first_release_still_verifies(verify):
    released = Path(__file__).parent / "format_1"

    assert verify(released, "--key", released / "public-key.txt")[0] == 0
