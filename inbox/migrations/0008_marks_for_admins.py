"""Gives what is already counted the mark by which an admin's search passes over personal decisions."""

from django.contrib.postgres.indexes import GinIndex
from django.db import migrations

MARK = """
UPDATE inbox_measured SET marks = marks || CASE
    WHEN personal AND closed_at IS NOT NULL AND assignee = '' AND decision.timeouts = 0
    THEN 'is:personal:' || decision.gate ELSE 'is:overseen' END
FROM decisions_decision decision WHERE decision.id = decision_id"""


class Migration(migrations.Migration):
    dependencies = [
        ("decisions", "0009_whom_it_was_about"),
        ("inbox", "0007_unread_news"),
    ]

    # Building the index afresh is much quicker than changing each of its rows.
    operations = [
        migrations.RemoveIndex("measured", "measured_found_by"),
        migrations.RunSQL(MARK, migrations.RunSQL.noop),
        migrations.AddIndex("measured", GinIndex(name="measured_found_by", fields=["marks", "words"])),
    ]
