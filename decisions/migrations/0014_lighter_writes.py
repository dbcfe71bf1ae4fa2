"""Makes the same rows cheaper to write. No model changes, and what is stored stays readable as it is."""

from django.db import migrations

# Every move of every decision added a NULL to each of these indexes. They stay unique.
MOSTLY_NULL = ("request_id", "superseded_by_id", "receipt_id")
LONG_TEXTS = {
    "decisions_decision": ("params", "proposal", "scores", "verification", "observed", "supplied"),
    "decisions_precheck": ("inputs", "result"),
    "decisions_snapshot": ("value",),
    "decisions_attempt": ("reply",),
    "receipts_receipt": ("text",),
    "receipts_disclosure": ("value",),
}


def without_nulls(column):
    name = f"decisions_decision_{column}_key"
    return migrations.RunSQL(
        f"ALTER TABLE decisions_decision DROP CONSTRAINT {name};"
        f" CREATE UNIQUE INDEX {name} ON decisions_decision ({column}) WHERE {column} IS NOT NULL",
        f"DROP INDEX {name}; ALTER TABLE decisions_decision ADD CONSTRAINT {name} UNIQUE ({column})",
    )


def with_lz4(table, columns):
    """It is several times quicker than Postgres's own compression, where Postgres was built with it."""
    changes = ", ".join(f"ALTER {column} SET COMPRESSION lz4" for column in columns)
    return migrations.RunSQL(
        [f"DO $$ BEGIN ALTER TABLE {table} {changes}; EXCEPTION WHEN feature_not_supported THEN NULL; END $$"],
        migrations.RunSQL.noop,
    )


class Migration(migrations.Migration):
    dependencies = [("decisions", "0013_lanes"), ("receipts", "0002_audit")]

    operations = [
        *map(without_nulls, MOSTLY_NULL),
        *(with_lz4(table, columns) for table, columns in LONG_TEXTS.items()),
    ]
