"""Checks of Postgres."""

from collections.abc import Iterator

import pgtrigger
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from config import health
from config.backup import latch
from config.doctor.problems import Problem
from decisions.clock import MAY_DIFFER_S, Clock

MUST_BE_ON = ("fsync", "synchronous_commit")


def migrations() -> Iterator[Problem]:
    loader = MigrationLoader(connection)
    applied, known = set(loader.applied_migrations), set(loader.disk_migrations)
    if latch.closed_for():
        yield Problem(latch.UNFINISHED)
    elif applied - known:
        yield Problem("A newer version of Sayso has migrated this database. Upgrade this one to match.")
    elif known - applied:
        yield Problem("The tables are not up to date. Run `sayso migrate`.")


def durability() -> Iterator[Problem]:
    if trouble := health.database_trouble():
        yield Problem(f"{trouble} Point DATABASE_URL at the primary.")
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM pg_settings WHERE name = ANY(%s) AND setting = 'off'", [list(MUST_BE_ON)])
        for (name,) in cursor.fetchall():
            yield Problem(f"{name} is off, so after a crash Sayso may forget a payment and repeat it. Turn it on.")


def clock() -> Iterator[Problem]:
    here = Clock()
    here.is_watched = True
    if not here.is_right():
        yield Problem(f"This machine's is over {MAY_DIFFER_S} seconds from the database's. Run NTP on both.")


def triggers() -> Iterator[Problem]:
    with connection.cursor() as cursor:
        cursor.execute("SHOW session_replication_role")
        if cursor.fetchone()[0] == "replica":
            yield Problem("session_replication_role is `replica`, which turns them all off. Reset it.")
        cursor.execute("SELECT tgname FROM pg_trigger WHERE tgenabled IN ('O', 'A')")
        live = {name for (name,) in cursor.fetchall()}
    off = {model._meta.db_table for model, trigger in pgtrigger.registered() if trigger.get_pgid(model) not in live}
    for table in sorted(off):
        yield Problem(
            f"One that guards {table} is off or gone. Find out who did that, then run `ALTER TABLE {table} ENABLE"
            " TRIGGER USER`, or restore a backup."
        )
