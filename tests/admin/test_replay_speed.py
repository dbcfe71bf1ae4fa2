import os
import time

import pytest
from django.db import connection

from decisions.models import Decision, Precheck, Snapshot
from inbox.models import Replay
from receipts.columns import ordered_uuid
from tests.support.desk import SURE

DECISIONS = 10_000


def copy(row, **changes):
    return type(row)(**{field.attname: getattr(row, field.attname) for field in row._meta.fields} | changes)


def repeat(decision, times):
    """Each copy has a record of its own, as it would if it had been proposed."""
    precheck, source = decision.precheck, decision.precheck.sources["order"]
    snapshot = Snapshot.objects.get(hash=source["hash"])
    ids = [ordered_uuid() for _ in range(times)]
    Snapshot.objects.bulk_create(copy(snapshot, hash=each.hex) for each in ids)
    fresh = {"state": "proposed", "precheck_id": None}
    Decision.objects.bulk_create((copy(decision, id=each, fingerprint=each.hex, **fresh) for each in ids), 500)
    Precheck.objects.bulk_create(
        (copy(precheck, id=each, decision_id=each, sources={"order": source | {"hash": each.hex}}) for each in ids), 500
    )
    connection.cursor().execute("ANALYZE")  # as autovacuum would have, over so long a history


@pytest.mark.skipif(not os.environ.get("SAYSO_TEST_SPEED"), reason="Set SAYSO_TEST_SPEED=1, on a quiet machine.")
def test_ten_thousand_decisions_replay_in_under_ten_seconds(desk, admin, rejected_tag):
    repeat(desk.tag(**SURE)[1], DECISIONS - 5)
    admin.add_rule(when='world.order.status == "delivered"')
    started, cpu_started = time.monotonic(), time.process_time()

    admin.replay()
    while not Replay.objects.get().finished:
        admin.client.post("/admin/draft/replay/continue", headers={"HX-Request": "true"})
    page = admin.open("/admin/draft/replay")

    seconds = time.monotonic() - started
    print(f"{DECISIONS:,} decisions in {seconds:.1f} s, with {time.process_time() - cpu_started:.1f} s of Python")
    assert "10,000 decisions replayed" in page.text and "9,997 looser" in page.text
    assert seconds < 10
