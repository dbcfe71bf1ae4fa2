"""Each of the doctor's checks is quiet on a sound install, and names the cure once its thing is broken."""

import runpy
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from config.backup import latch
from config.doctor import command, database, machine, tenants
from config.keys import KEYS
from connectors.models import Connection
from decisions import pulse
from inbox.audit.destinations import follow_the_operator
from org.models import Tenant
from policy.models import Restore
from receipts.checkpoints import sign_checkpoint
from receipts.models import Destination, Unsigned


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        cursor.execute(statement)


@pytest.fixture
def examine(desk, settings, monkeypatch, tmp_path, capsys):
    """Of an install that is fit to go live. Returns the exit status, and what was not ok."""
    monkeypatch.setenv("SAYSO_URL", "https://sayso.acme.test")
    for name, value in runpy.run_path(str(settings.PACKAGE / "settings.py")).items():
        if "SECURE" in name or name == "SAYSO_URL":
            setattr(settings, name, value)
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    monkeypatch.setattr(database, "MUST_BE_ON", ["synchronous_commit"])  # the tests' Postgres has no fsync
    settings.ALLAUTH_TRUSTED_PROXY_COUNT, settings.SAYSO_MAIL_URL = 1, "smtp://127.0.0.1:25"
    settings.SAYSO_CHECKPOINT_FOLDER = str(tmp_path)
    follow_the_operator(timezone.now())
    Tenant.objects.update(require_mfa=True)
    sign_checkpoint(desk.tenant.id, now=timezone.now())
    pulse.beat()

    def run():
        status = command.examine()
        return status, [line for line in capsys.readouterr().out.splitlines() if not line.startswith("ok ")]

    return run


def assert_found(lines, *wanted):
    assert len(lines) == len(wanted), lines
    for line, (start, cure) in zip(lines, wanted, strict=True):
        assert line.startswith(start) and cure in line, line


def test_what_endangers_records_or_stops_work_fails(desk, examine, settings, tmp_path, monkeypatch):
    assert examine() == (0, [])
    sql("SET LOCAL synchronous_commit = off; ALTER TABLE decisions_attempt DISABLE TRIGGER USER")
    desk.skip(minutes=1)
    pulse.cache.clear()
    settings.ALLAUTH_TRUSTED_PROXY_COUNT, settings.SECRET_KEY, settings.SAYSO_MAIL_URL = 0, "short", "hunter2"
    for name in ("keys", "postgres"):
        (tmp_path / name).mkdir()
    (tmp_path / "keys/session-key").touch()
    (tmp_path / "keys/session-key").chmod(0o644)
    monkeypatch.setattr(machine.shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    settings.SAYSO_CHECKPOINT_FOLDER, settings.SAYSO_PRIVATE_HOSTS = str(tmp_path / "unmounted"), []
    Connection.objects.filter(name="keyless").update(secrets="of another key")
    Connection.objects.create(tenant=desk.tenant, name="old", kind="gone", settings={}, secrets=stored_secrets())
    settings.SAYSO_SIGNING_KEY = KEYS["SAYSO_SIGNING_KEY"][1]()
    Unsigned.objects.create(tenant=desk.tenant, reason="", since=timezone.now())
    Destination.objects.update(failures=1)
    sql("SET LOCAL session_replication_role = replica; SET TRANSACTION READ ONLY")

    status, lines = examine()

    assert status == 1 and "hunter2" not in str(lines)
    assert_found(
        lines,
        ("FAIL  Durability", "the primary"),
        ("FAIL  Durability: synchronous_commit", "Turn it on"),
        ("FAIL  Clock", "NTP"),
        ("FAIL  Workers", "sayso worker"),
        ("FAIL  Address", "SAYSO_PROXY_COUNT"),
        ("FAIL  Address", "SAYSO_SESSION_KEY"),
        ("FAIL  Mail", "SAYSO_MAIL_URL must be"),
        ("FAIL  Key files", "chmod 600"),
        ("FAIL  Disk", "Make room"),
        ("FAIL  Checkpoint folder", "mount it"),
        ("FAIL  Triggers: session_replication_role", "Reset it"),
        ("FAIL  Triggers", "decisions_attempt ENABLE"),
        ("FAIL  Keys: SAYSO_SECRET_KEYS", "the old key"),
        ("FAIL  Keys: SAYSO_SIGNING_KEY", "the old key"),
        ("FAIL  Connections: acme/shop", "SAYSO_PRIVATE_HOSTS"),
        ("FAIL  Connections: acme/old", "Install the package"),
        ("FAIL  Checkpoints: The chain of acme", "restore a backup"),
        ("FAIL  Checkpoints: Those of acme", "Mend the place"),
    )


def stored_secrets():
    return Connection.objects.get(name="shop").secrets


def test_what_is_only_unwise_is_a_warning(desk, examine, settings):
    settings.SAYSO_URL, settings.SAYSO_MAIL_URL, now = "http://127.0.0.1:8000", "", timezone.now()
    Destination.objects.all().delete()
    Tenant.objects.update(require_mfa=False)
    Restore.objects.create(tenant=desk.tenant, backed_up_at=now - timedelta(days=1), at=now)

    status, lines = examine()

    assert status == 0
    assert_found(
        lines,
        ("warn  Address", "TLS proxy"),
        ("warn  Mail", "SAYSO_MAIL_URL"),
        ("warn  Checkpoints", "SAYSO_CHECKPOINT_FOLDER"),
        ("warn  People", "require_mfa"),
        ("warn  Restores", "/attention"),
    )


def test_tables_of_another_version_or_half_restored_are_not_read(examine):
    recorder = MigrationRecorder(connection)
    for spoil, cure in [
        (lambda: recorder.record_unapplied("org", "0001_initial"), "sayso migrate"),
        (lambda: recorder.record_applied("org", "9999_later"), "Upgrade this one"),
        (lambda: latch.close(timezone.now()), "sayso restore"),
    ]:
        spoil()
        status, lines = examine()

        assert status == 1
        assert_found(lines, ("FAIL  Migrations", cure), ("The checks", "left out"))


def test_an_empty_install_that_is_stopped_is_told_how_to_begin(db, settings):
    settings.REDIS_URL = ""

    [stopped], [empty] = machine.workers(), tenants.people()

    assert ("sayso serve" in stopped.sentences, "sayso first_owner" in empty.sentences) == (True, True)
