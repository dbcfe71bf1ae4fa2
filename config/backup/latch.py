"""Keeps a database from paying between its loading and its quarantine, even if a worker is running or the power fails.

It is a trigger that refuses every attempt. It commits with the data, and goes with the quarantine's own commit.
"""

from datetime import datetime

from django.db import connection

from config.errors import SetupError

UNFINISHED = "A restore of this database did not finish; run the same `sayso restore` again."


def closing_sql(backed_up_at: datetime) -> str:
    return f"""
        CREATE FUNCTION sayso_restoring() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE EXCEPTION 'This database is being restored'; END $$;
        COMMENT ON FUNCTION sayso_restoring IS '{backed_up_at.isoformat()}';
        CREATE TRIGGER sayso_restoring BEFORE INSERT ON decisions_attempt
            FOR EACH ROW EXECUTE FUNCTION sayso_restoring()"""


def closed_for() -> datetime | None:
    """The time of the backup that is being restored, if one is."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT obj_description(to_regproc('sayso_restoring'), 'pg_proc')")
        found = cursor.fetchone()[0]
    return datetime.fromisoformat(found) if found else None


def close(backed_up_at: datetime) -> None:
    with connection.cursor() as cursor:
        cursor.execute(closing_sql(backed_up_at))


def lift() -> None:
    with connection.cursor() as cursor:
        cursor.execute("DROP FUNCTION sayso_restoring CASCADE")


def require_none() -> None:
    if closed_for():
        raise SetupError(UNFINISHED)
