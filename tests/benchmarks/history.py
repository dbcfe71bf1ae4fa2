"""What a long history costs: a pre-check beside 1,000 and 1,000,000 past decisions, and a replay of 10,000."""

import re
import statistics
import time
from contextlib import closing
from io import StringIO
from itertools import count

from tests.benchmarks import in_process
from tests.support.provider import Provider

REAL, REPLAYED, MANY = 1_000, 10_000, 1_000_000
SAMPLES = 300
_keys = count()

# Copies of real closed decisions, spread over the last 180 days, each with a target and hashes of its own.
_COPY = """
SET session_replication_role = replica;
CREATE TEMP TABLE seed AS
SELECT * FROM decisions_decision WHERE closed_at IS NOT NULL AND tenant_id = '{tenant}' LIMIT 1000;
INSERT INTO decisions_decision ({columns})
SELECT {values} FROM seed, generate_series(1, {times}) n, LATERAL (SELECT md5(seed.id::text || n) AS tag) t;
INSERT INTO decisions_label (decision_id, record_id, raw, value, at)
SELECT id, (SELECT id FROM decisions_trackrecord WHERE agent_id IN (SELECT agent_id FROM seed)), 0.9, 1, closed_at
FROM decisions_decision WHERE closed_at IS NOT NULL AND tenant_id = '{tenant}' ON CONFLICT DO NOTHING;
INSERT INTO decisions_shapeday (shape, tenant_id, day, successes)
SELECT shape, tenant_id, day - n, 5500 FROM decisions_shapeday, generate_series(1, 179) n ON CONFLICT DO NOTHING;
RESET session_replication_role;
ANALYZE;"""
_OWN = {
    "id": "tag::uuid",
    "receipt_id": "tag::uuid",
    "target": "'order:' || tag",
    "repeat_hash": "tag",
    "fingerprint": "tag",
    "closed_at": "closed_at - n % 180 * interval '1 day'",
    "overruled_at": "CASE WHEN n % 20 = 0 THEN closed_at - n % 180 * interval '1 day' END",
}


def proposals(desk, number):
    from tests.support.desk import SURE

    return [
        {"key": str(next(_keys)), "action": "order.tag", "intent": "Tag it."}
        | {"params": {"order_id": desk.shop.add_order(), "tag": "late"}, **SURE}
        for _ in range(number)
    ]


def run_for_real(desk, number):
    for _ in range(number // 100):
        desk.call("bot", "POST", "/decisions/batch", {"proposals": proposals(desk, 100)})
        desk.engine.wake()


def precheck_ms(desk):
    """Both transactions of one proposal's first pre-check, without the provider's read between them."""

    from decisions import turns

    times = []
    for _ in range(SAMPLES):
        desk.call("bot", "POST", "/decisions/batch", {"proposals": proposals(desk, 1)})
        started = time.perf_counter()
        [[read]] = (batch.calls for batch in turns.pick(1))
        picking = time.perf_counter() - started
        read.result = read.run()
        started = time.perf_counter()
        [batch] = turns.finish([read])
        times.append(picking + time.perf_counter() - started)
        assert [decision.state for decision in batch.decisions.values()] == ["ready"]
        desk.engine.wake()
    return 1_000 * statistics.median(times)


def replay_seconds(desk):
    from django.core.management import call_command

    from inbox.models import Replay
    from tests.admin.pages import Admin

    admin = Admin(desk.person("admin"))
    admin.add_rule(outcome="PROPOSE_CONFIRM", when='world.order.status == "delivered"')
    started = time.perf_counter()
    admin.replay()
    while not Replay.objects.get().finished:
        admin.client.post("/admin/draft/replay/continue", headers={"HX-Request": "true"})
    replayed = re.search(r"[\d,]+ decisions replayed", admin.open("/admin/draft/replay").text)[0]
    print(f"the admin's replay: {time.perf_counter() - started:.1f} s, {replayed}")
    started = time.perf_counter()
    call_command("replay", desk.slug, stdout=(output := StringIO()))
    print(f"sayso replay: {time.perf_counter() - started:.1f} s. {output.getvalue().strip()}")


def grow_to(total, tenant_id):
    from django.db import connection

    from decisions.models import Decision

    columns = [field.column for field in Decision._meta.concrete_fields]
    values = ", ".join(_OWN.get(column, f'seed."{column}"') for column in columns)
    times = (total - Decision.objects.count()) // min(Decision.objects.filter(tenant=tenant_id).count(), 1_000) + 1
    with connection.cursor() as cursor:
        names = ", ".join(f'"{each}"' for each in columns)
        cursor.execute(_COPY.format(columns=names, values=values, times=times, tenant=tenant_id))
        cursor.execute("CHECKPOINT")
    return Decision.objects.count()


def main():
    with in_process.sayso(), closing(Provider()) as shop:
        from tests.support.desk import Desk

        desk = Desk("acme", shop, clock=None)
        desk.earn()
        run_for_real(desk, REAL)
        few = precheck_ms(desk)
        print(f"a pre-check beside {REAL:,} decisions: {few:.2f} ms")
        run_for_real(desk, REPLAYED - REAL - SAMPLES)
        replay_seconds(desk)
        stored = grow_to(MANY, desk.tenant.id)
        many = precheck_ms(desk)
        print(f"a pre-check beside {stored:,} decisions: {many:.2f} ms, {many / few:.2f} times as long")


if __name__ == "__main__":
    main()
