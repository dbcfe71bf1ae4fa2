"""`sayso backup`. It changes nothing, and so never migrates: it may be the step before an upgrade."""

from pathlib import Path

from config import keys
from config.backup import archive, dumping
from config.errors import SetupError
from config.home import Home
from config.one_off import connected_as_it_is


def back_up(home: Home, path: Path) -> None:
    with connected_as_it_is(home, "backup"):
        _write(path, keys.existing(home))


def _write(path: Path, found: dict[str, str]) -> None:
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    from config import key_fit
    from config.backup import latch

    latch.require_none()
    if not (applied := MigrationRecorder(connection).applied_migrations()):
        raise SetupError("The database has none of Sayso's tables, so there is nothing to back up; check DATABASE_URL.")
    with connection.cursor() as cursor:
        cursor.execute("SELECT now()")
        manifest = archive.Manifest(
            backed_up_at=cursor.fetchone()[0],
            postgres=dumping.server_major(),
            migrations=sorted(map(".".join, applied)),
        )
    with archive.writing(path, manifest, found) as dump:
        dumping.dump(dump)
    print(f"Wrote {path} ({path.stat().st_size / 1e6:,.1f} MB). It holds the keys and all personal data, unencrypted.")
    # Afterwards, since the data is worth having even if a key is lost.
    if misfits := key_fit.misfits():
        raise SetupError(f"Its keys are not all that the database needs. {' '.join(misfits)}")
