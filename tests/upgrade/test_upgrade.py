"""A database that version 0.1.0 wrote, row for row, goes through the migrations and carries on."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from connectors import vault
from connectors.models import Connection
from decisions import replay
from decisions.models import Decision
from org.migrating import quicken
from policy import store
from receipts.verifier.chain import verify
from tests.support.desk import Desk, fresh

STORED = json.loads((Path(__file__).parent / "0.1.0.json").read_text())
PACKAGES = ("org", "receipts", "connectors", "policy", "decisions", "inbox")


def migrate(targets_in):
    executor = MigrationExecutor(connection)
    quicken((migration, False) for migration in executor.loader.graph.nodes.values())
    executor.migrate(targets_in(executor.loader.graph))


@pytest.fixture
def upgraded(db, shop, time_machine):
    time_machine.move_to(datetime(2027, 1, 2, 12, 5, tzinfo=UTC), tick=True)
    migrate(lambda graph: [(package, "0001_initial") for package in PACKAGES])
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # as a restore does: no triggers
        for table, rows in STORED.items():
            cursor.execute(
                f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)", [json.dumps(rows)]
            )
            if isinstance(rows[0].get("id"), int):
                sequence = f"pg_get_serial_sequence('{table}', 'id')"
                cursor.execute(f"SELECT setval({sequence}, greatest(max(id), nextval({sequence}))) FROM {table}")
        cursor.execute("SET LOCAL session_replication_role = origin; SET CONSTRAINTS ALL IMMEDIATE")
        migrate(lambda graph: graph.leaf_nodes())
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
    Connection.objects.update(secrets=vault.encrypt({}))  # the key that they were stored under is not kept
    store._activated.cache_clear()  # other tests have had activations with these ids
    return Desk("acme", shop, time_machine)


def test_it_opens_replays_carries_on_and_verifies(upgraded, tmp_path):
    desk, lead = upgraded, upgraded.browser("lead")
    approved, waiting = Decision.objects.filter(closed_at=None).order_by("id")

    assert [changes for _, changes in replay.recompute(desk.tenant, replay.prechecks_of(desk.tenant))] == [[]] * 7
    assert str(waiting.id).encode() in lead.get("/inbox").content
    assert [lead.get(f"/decisions/{each.id}").status_code for each in Decision.objects.all()] == [200] * 5
    auditor, closed = desk.browser("owner"), Decision.objects.exclude(closed_at=None)
    rebuilt = [auditor.post(f"/audit/receipts/{each.id}", follow=True).content for each in closed]
    assert any(b"Matches the digest in their answer" in page for page in rebuilt)
    desk.work()
    assert fresh(waiting).digest == waiting.digest
    assert desk.call("bot", "POST", f"/decisions/{approved.id}/claim", {}).status_code == 200
    assert desk.answer(waiting, "stop").state == "cancelled"
    call_command("export", "acme", tmp_path)
    assert verify(tmp_path, None).closing.head.seq > len(STORED["receipts_receipt"])
