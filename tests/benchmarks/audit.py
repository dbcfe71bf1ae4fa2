"""Export, verification and /audit's search on a long chain: `python -m tests.benchmarks.audit RECEIPTS`.

A million receipts take about 25 GB of temporary disk.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from tests.benchmarks import in_process
from tests.benchmarks.timing import measure
from tests.support.install import CHECKOUT

REQUESTS = 20
AT_ONCE = 10_000
DAYS = 360

# Copies of real receipts, with their values and terms. Each has its own id, time, order and true hash.
_COPY = """
DO $$
DECLARE
    tenant uuid := '{tenant}'; head record; seeds receipts_receipt[]; seed receipts_receipt;
    new_id uuid; new_text text; at timestamptz; previous text;
BEGIN
    SELECT * INTO head FROM receipts_chainhead WHERE tenant_id = tenant;
    SELECT array_agg(r ORDER BY seq) INTO seeds FROM receipts_receipt r WHERE seq <= {real} AND kind = 'decision';
    CREATE TEMP TABLE made (id uuid, seq bigint, sealed_at timestamptz, seed_id uuid, seed_seq bigint) ON COMMIT DROP;
    previous := head.hash;
    FOR n IN head.seq + 1 .. {last} LOOP
        seed := seeds[1 + n % cardinality(seeds)];
        new_id := ('00000000' || lpad(to_hex(n), 24, '0'))::uuid;
        at := '{end}'::timestamptz - ({total} - n) * interval '{days} days' / {total};
        new_text := replace(
            left(seed.text, -length(format(',"prev_hash":"%s","seq":%s}}', seed.prev_hash, seed.seq))),
            seed.id::text, new_id::text
        ) || format(',"prev_hash":"%s","seq":%s}}', previous, n);
        INSERT INTO receipts_receipt (id, tenant_id, seq, kind, ref, prev_hash, hash, text, sealed_at)
        VALUES (new_id, tenant, n, 'decision', new_id, previous,
                encode(sha256(convert_to(new_text, 'UTF8')), 'hex'), new_text, at)
        RETURNING hash INTO previous;
        INSERT INTO made VALUES (new_id, n, at, seed.id, seed.seq);
    END LOOP;
    UPDATE receipts_chainhead SET seq = {last}, hash = previous WHERE tenant_id = tenant;
    UPDATE receipts_bookmark SET seq = {last} WHERE tenant_id = tenant;
    INSERT INTO receipts_disclosure (receipt_id, hash, salt, value, about)
    SELECT made.id, hash, salt, value, ARRAY['target:order:' || made.seq]
    FROM made JOIN seed_values ON seed_id = receipt_id ORDER BY made.seq;
    INSERT INTO receipts_term (tenant_id, key, sealed_at, seq, source)
    SELECT tenant, key, made.sealed_at, made.seq, source FROM made JOIN seed_terms ON seed_terms.seq = seed_seq;
END $$"""
_SEEDS = """
CREATE TEMP TABLE seed_values AS SELECT * FROM receipts_disclosure;
CREATE TEMP TABLE seed_terms AS SELECT * FROM receipts_term;
SET synchronous_commit = off"""
_ORDERS = """
INSERT INTO receipts_term (tenant_id, key, sealed_at, seq, source)
SELECT tenant_id, key, sealed_at, seq, seq FROM unnest(%s::bigint[], %s::bigint[]) AS given (seq, key)
JOIN receipts_receipt USING (seq) WHERE tenant_id = %s ON CONFLICT DO NOTHING"""


def seed(desk, total):
    from django.db import connection
    from django.utils import timezone

    from inbox.audit import words
    from receipts import terms
    from receipts.checkpoints import sign_checkpoint
    from tests.inbox import scenes

    for reviewer in ("lead", "colleague"):
        desk.answer(scenes.refund(desk, case="ticket-1"), who=reviewer)
        desk.answer(scenes.tag(desk), who=reviewer)
    desk.answer(scenes.refund(desk), "reject")
    tenant, now = desk.tenant.id, timezone.now()
    terms.catch_up(tenant, words.read)
    done = real = desk.tenant.receipts.count()
    with connection.cursor() as cursor:
        cursor.execute(_SEEDS)
        while done < total:
            last = min(done + AT_ONCE, total)
            cursor.execute(_COPY.format(tenant=tenant, real=real, last=last, total=total, end=now, days=DAYS))
            places = list(range(done + 1, last + 1))
            cursor.execute(_ORDERS, [places, [terms.key_of(str(each)) for each in places], tenant])
            if done == real:
                cursor.execute("ANALYZE")
            done = sign_checkpoint(tenant, now=now).seq
        cursor.execute("VACUUM ANALYZE")


def command(title, total, *arguments):
    """In a process of its own, so that its memory is its own. Start-up is counted."""
    started = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    child = subprocess.Popen([sys.executable, "-m", "config.cli", *arguments], env=environment, stdout=subprocess.PIPE)
    peak_kb = 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        # `ru_maxrss` would include this process's own, which the child starts as a copy of.
        status = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2].split()
        peak_kb = int(status[0]) if status else peak_kb
        time.sleep(0.05)
    said, seconds, cpu_s = child.stdout.readline(), time.perf_counter() - started, sum(ended[2][:2])
    assert ended[1] == 0, said
    print(f"{title}: {total / seconds:,.0f} receipts a second, {total / cpu_s:,.0f} a second of its own CPU,", end=" ")
    print(f"{peak_kb / 1_024:.0f} MB. {said.decode().strip()}")


def download(desk, total, path):
    started, cpu = time.perf_counter(), time.process_time()
    with path.open("wb") as file:
        file.writelines(desk.browser("auditor").post("/audit/export", {"tenant": desk.tenant.id}))
    seconds, cpu_s = time.perf_counter() - started, time.process_time() - cpu
    print(f"export from /audit: {total / seconds:,.0f} receipts a second, {total / cpu_s:,.0f} a second of its own CPU")


def indexing(desk):
    from django.db import transaction

    from inbox.audit import words
    from receipts import terms
    from receipts.models import Bookmark

    with transaction.atomic():
        Bookmark.objects.update(seq=0)
        cpu = time.process_time()
        for _ in range(4):
            terms.catch_up(desk.tenant.id, words.read)
        print(f"indexing: {Bookmark.objects.get().seq / (time.process_time() - cpu):,.0f} a second of its own CPU")
        transaction.set_rollback(True)


def searches(desk, total):
    from django.utils import timezone

    def place():
        return random.randint(total // 10, total)

    def day():
        return timezone.localdate() - timedelta(days=random.randrange(DAYS))

    queries = {
        "newest": lambda: "",
        "a later page": lambda: f"before={place()}",
        "order": lambda: f"q=order+{place()}",
        "id": lambda: f"q={place():032x}",
        "case": lambda: "q=ticket-1",
        "person": lambda: "person=lead",
        "action": lambda: "action=order.tag",
        "day": lambda: "first={0}&last={0}".format(day()),
        "person, action and period": lambda: f"person=lead&action=order.refund&last={day()}",
        "no match": lambda: "q=nothing",
        "two common words that never meet": lambda: "q=ticket&action=order.tag",
    }
    browser = desk.browser("auditor")
    for name, query in queries.items():
        print(f"search, {name}: {measure(browser, lambda query=query: f'/audit?{query()}', REQUESTS)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipts", type=int)
    parser.add_argument("--keep", **in_process.KEEP)
    options = parser.parse_args()
    with in_process.sayso(options.keep), tempfile.TemporaryDirectory() as folder:
        desk = in_process.seeded("acme", lambda desk: seed(desk, max(options.receipts, 100)))
        total = desk.tenant.receipts.count()
        searches(desk, total)
        indexing(desk)
        command("sayso export", total, "export", "acme", folder)
        print(f"a receipt and its values: {sum(each.stat().st_size for each in Path(folder).iterdir()) // total:,} B")
        command("sayso verify", total, "verify", folder)
        download(desk, total, archive := Path(folder, "export.zip"))
        command("sayso verify, of the zip", total, "verify", archive)


if __name__ == "__main__":
    main()
