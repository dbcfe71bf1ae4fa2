"""`sayso restore`. It only ever adds: to an empty database, and to a home that has no other keys."""

import os
from datetime import UTC, datetime
from pathlib import Path

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from config import keys, locks, startup
from config.backup import dumping, latch
from config.backup.archive import Backup, Manifest
from config.console import progress
from config.errors import SetupError
from config.home import Home
from config.one_off import connected


def restore(home: Home, path: Path) -> None:
    backup = Backup(path)
    _require_stopped(home)
    lacking = _lacking_keys(home, backup, path)
    os.environ |= lacking
    with connected(home, "restore", migrates=False):
        with startup.migration_lock():
            if latch.closed_for() != backup.manifest.backed_up_at:
                _require_empty(home)
                _require_readable(backup.manifest)
                for name, value in lacking.items():
                    home.create()
                    keys.kept(home.keys / keys.KEYS[name][0], value.strip)
                progress("Loading the backup…")
                with backup.dump() as dump:
                    dumping.load(dump, then=latch.closing_sql(backup.manifest.backed_up_at))
        _finish(backup.manifest.backed_up_at)


def adopt(home: Home, backed_up_at: datetime) -> None:
    """For a database that was turned back by other means: a snapshot, or a replica that lagged."""
    if backed_up_at > datetime.now(UTC):
        raise SetupError("--as-of is in the future. Give the time that the database was turned back to.")
    _require_stopped(home)
    keys.existing(home)
    with connected(home, "restore", migrates=False):
        if "decisions_attempt" not in connection.introspection.table_names():
            raise SetupError("The database has none of Sayso's tables; check DATABASE_URL.")
        if not latch.closed_for():
            latch.close(backed_up_at)
        _finish(backed_up_at)


def _require_stopped(home: Home) -> None:
    if home.services.exists() and locks.is_served(home):
        raise SetupError(f"Sayso is running from {home.path}, so nothing was restored; stop it first.")


def _lacking_keys(home: Home, backup: Backup, path: Path) -> dict[str, str]:
    """A key that has been rotated since still holds the backup's."""
    present = keys.present(home)
    for name, value in present.items():
        if backup.keys[name].strip() not in value:
            where = name if os.environ.get(name) else home.keys / keys.KEYS[name][0]
            raise SetupError(
                f"{where} is not the backup's key, so nothing was restored. Use a new SAYSO_HOME and unset the keys,"
                f" or take them from keys/ in {path}, which is a zip."
            )
    return {name: value for name, value in backup.keys.items() if name not in present}


def _require_empty(home: Home) -> None:
    if connection.introspection.table_names():
        raise SetupError(
            "The database has tables already, and a restore never overwrites any. Name an empty database in"
            f" DATABASE_URL or, for the embedded one, move {home.path} aside or set a new SAYSO_HOME."
        )


def _require_readable(manifest: Manifest) -> None:
    if manifest.postgres > dumping.server_major():
        raise SetupError(f"The backup needs Postgres {manifest.postgres} or later; this is {dumping.server_major()}.")
    if set(manifest.migrations) - set(map(".".join, MigrationLoader(None).disk_migrations)):
        raise SetupError("A newer version of Sayso made this backup, so nothing was restored; upgrade first.")


def _finish(backed_up_at: datetime) -> None:
    from inbox import restoring

    startup.migrate(is_restoring=True)
    with transaction.atomic():
        latch.lift()
        aftermaths = restoring.quarantine(backed_up_at)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")  # a dump has no statistics, and the planner would guess
    print(f"Restored to {backed_up_at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC. Every tenant is under HALT.")
    for each in aftermaths:
        lost = f" At least {each.lost_receipts:,} later receipts are lost." if each.lost_receipts else ""
        held = f"open decisions held: {each.open_decisions:,}. Tokens suspended: {each.suspended_tokens:,}."
        print(f"{each.slug}: {held}{lost}")
    if any(each.suspended_tokens for each in aftermaths):
        print(
            "A suspended token is refused, since it may have been revoked after the backup. An owner or an admin"
            " chooses which to reinstate at /connect/suspended, or you do with `sayso token TENANT --list` and"
            " `--reinstate LABEL`."
        )
    print("Make sure that the old install stays stopped. Then start Sayso, and have an owner go through /attention.")
