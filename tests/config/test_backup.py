"""`sayso backup` and `sayso restore`, as commands, with the provider counting what it is sent."""

import os
import stat
import zipfile
from contextlib import nullcontext
from uuid import uuid4

import psycopg
import pytest

from config.backup import archive, restoring
from config.errors import SetupError
from config.home import Home
from config.keys import KEYS
from tests.config.test_refusals import refusal
from tests.support.install import Install
from tests.support.tenant_file import tenant_file


def empty_database(postgres_url):
    name = f"restored_{uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{postgres_url.rpartition('/')[0]}/{name}"


@pytest.mark.parametrize(
    "way", ["outside_to_embedded", pytest.param("embedded_to_outside", marks=pytest.mark.thorough)]
)
def test_what_was_paid_after_the_backup_is_not_paid_again(way, postgres_url, shop, tmp_path):
    outside, file = {"DATABASE_URL": empty_database(postgres_url)}, tmp_path / "sayso.zip"
    setup, order = tenant_file("acme", shop.url), shop.add_order()
    setup["actions"]["order.refund_keyless"]["depends_on"] = []  # or a fresh read alone would void the approval
    proposal = {"action": "order.refund_keyless", "params": {"order_id": order, "cents": 100}, "intent": "Refund it."}
    with Install(**outside if way.startswith("outside") else {}) as old:
        old.start().apply(setup)
        agent, owner = old.token("acme", "--agent", "bot"), old.token("acme", "--person", "owner@acme.test")
        decision_id = old.call(agent, "POST", "/decisions", proposal, key="k").json()["id"]
        approval = {"response": "approve", "digest": old.decision(agent, decision_id, "awaiting_human")["digest"]}
        old.call(owner, "PUT", "/switch", {"level": "SHADOW"})
        assert old.call(owner, "POST", f"/decisions/{decision_id}/responses", approval).status == 200
        examined, lacks_fsync = old.run("doctor", check=False), way.startswith("outside")
        assert (examined.returncode, "fsync is off" in examined.stdout) == (lacks_fsync, lacks_fsync)
        old.run("backup", file)
        old.call(owner, "PUT", "/switch", {"level": "NORMAL"})
        old.decision(agent, decision_id, "verified")
        assert "stop it first" in refusal(old, "restore", file)
        old_keys = {name: (old.folder / "home/keys" / name).read_text().strip() for name, _ in KEYS.values()}

    with Install(**outside if way.endswith("outside") else {}) as new:
        assert "acme: open decisions held: 1. Tokens suspended: 2." in new.run("restore", file).stdout
        new.start()
        assert "/connect/suspended" in new.call(agent, "GET", "/decisions").json()["detail"]
        new.run("token", "acme", "--reinstate", *(each.rpartition("_")[0] for each in (agent, owner)))
        new.decision(agent, decision_id, "failed_safe")
        assert new.call(owner, "PUT", "/switch", {"level": "NORMAL"}).status == 200
        again = new.call(agent, "POST", "/decisions", proposal | {"case": "retry"}, key="k2").json()["id"]

        assert "The expected change is there." in new.decision(agent, decision_id, "failed_safe")["reasons"]
        assert "restored from a backup" in " ".join(new.decision(agent, again, "awaiting_human")["reasons"])
        assert len(shop.requests(order)) == 1
        assert {name: (new.folder / "home/keys" / name).read_text() for name in old_keys} == old_keys
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_backup_replaces_no_file_leaves_none_if_it_fails_and_is_refused_if_damaged(tmp_path):
    manifest = archive.Manifest(backed_up_at="2030-01-01T00:00:00Z", postgres=15, migrations=[])
    file, keys = tmp_path / "sayso.zip", dict.fromkeys(KEYS, "key")

    with pytest.raises(SetupError, match="No space"), archive.writing(file, manifest, keys):
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == []
    with archive.writing(file, manifest, keys) as dump:
        dump.write(b"the rows")
    with pytest.raises(SetupError, match="exists already"), archive.writing(file, manifest, keys):
        pass
    assert (archive.Backup(file).keys, zipfile.is_zipfile(file)) == (keys, True)
    for damaged in (file.read_bytes().replace(b"the rows", b"the rowz"), file.read_bytes()[:-40]):
        file.write_bytes(damaged)
        with pytest.raises(SetupError, match="is damaged"):
            archive.Backup(file)


@pytest.mark.parametrize(
    ("tables", "said", "other_key", "cause"),
    [
        (["org_tenant"], {}, {}, "never overwrites"),
        ([], {"postgres": 99}, {}, "needs Postgres 99"),
        ([], {"migrations": ["org.9999_later"]}, {}, "A newer version"),
        ([], {}, {"SAYSO_SECRET_KEYS": "another"}, "SAYSO_SECRET_KEYS is not the backup's key"),
    ],
)
def test_a_restore_that_does_not_fit_loads_nothing(db, monkeypatch, tmp_path, tables, said, other_key, cause):
    manifest = archive.Manifest(**{"backed_up_at": "2030-01-01T00:00:00Z", "postgres": 15, "migrations": []} | said)
    with archive.writing(tmp_path / "a.zip", manifest, {name: os.environ[name] for name in KEYS} | other_key):
        pass
    monkeypatch.setattr(restoring, "connected", lambda *_, **__: nullcontext())
    monkeypatch.setattr(restoring.startup, "migration_lock", nullcontext)
    monkeypatch.setattr(restoring.connection.introspection, "table_names", lambda: tables)
    monkeypatch.setattr(restoring.dumping, "load", lambda *_, **__: pytest.fail("It was loaded."))

    with pytest.raises(SetupError, match=cause):
        restoring.restore(Home(tmp_path / "home"), tmp_path / "a.zip")


def test_a_backup_makes_up_no_install_and_no_keys(postgres_url, tmp_path):
    with Install() as nothing, Install(DATABASE_URL=postgres_url) as keyless:
        assert "There is no install" in refusal(nothing, "backup", tmp_path / "a.zip")
        assert "There is no SAYSO_SECRET_KEYS" in refusal(keyless, "backup", tmp_path / "a.zip")
