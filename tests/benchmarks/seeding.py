"""A year of history of any size, for timing pages: `seed(desk, total)`, outside any transaction.

Some decisions go through the real engine, and SQL copies them with their events, receipts, marks and words. A copy has
its own id, time, order, case and subject. Its receipt repeats the original's text and has no personal values, so the
chain does not verify; `tests.benchmarks.audit` makes one that does.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import reduce
from types import SimpleNamespace

from django.db import connection
from django.db.models import Count
from django.utils import timezone

from decisions.models import Decision, Event
from inbox.audit import words
from inbox.insights import tallying
from inbox.insights.marking import DATED
from inbox.models import Bookmark, Measured, Tally, TallyPlace
from receipts import terms
from receipts.models import Receipt, Term
from tests.inbox import scenes
from tests.support.desk import SURE
from tests.support.tenant_file import TAG

DAYS = 360
PEOPLE = 50  # `employee` and 49 others share the decisions that are about someone: a fifth of all
PACES = 40  # each is 30% slower than the last, so that timings are spread as real ones are
UNUSUAL = ("rejected", "denied", "failed", "compensated", "withdrawn", "reported", "shadowed", "taken_over")

# Each copy's number `n` is also its order's, and its receipt's place in the chain.
_PLAN = """
CREATE UNLOGGED TABLE made AS
SELECT n, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(n), 15, '0'))::uuid
    AS id, at, seed.id AS seed_id, seq AS seed_seq, at - seed.created_at AS shift, key, n / 100 %% {paces} AS pace,
    CASE WHEN seed.subject = '' OR n / 100 %% {people} = 0 THEN seed.subject
        ELSE 'person-' || n / 100 %% {people} || '@example.com' END AS subject
FROM unnest(%(keys)s::text::bigint[]) WITH ORDINALITY given (key, n)
CROSS JOIN LATERAL (SELECT %(now)s - interval '1 hour' - (%(last)s - n) * interval '{days} days' / %(last)s AS at) t
JOIN decisions_decision seed ON seed.id = (%(mix)s::uuid[])[1 + n %% 100]
JOIN receipts_receipt ON receipts_receipt.id = seed.id WHERE n >= %(first)s ORDER BY n;
CREATE UNLOGGED TABLE paced AS
SELECT decision_id AS seed_id, pace, jsonb_object_agg(key, ((1 + value::int %% 1000) * 1.3 ^ pace)::bigint) AS timings
FROM inbox_measured, jsonb_each_text(timings), generate_series(0, {paces}) pace GROUP BY 1, 2;
ANALYZE"""
_SHIFTED = ("created_at", "moved_at", "closed_at", "read_at", "undo_until", "overruled_at")
_DECISION = {name: f"seed.{name} + shift" for name in _SHIFTED} | {
    "id": "made.id",
    "receipt_id": "made.id",
    "target": "'order:' || n",
    "case": "CASE WHEN seed.case = '' THEN '' ELSE 'ticket-' || n END",
    "subject": "made.subject",
    "repeat_hash": "md5(n::text)",
    "fingerprint": "md5(n::text)",
    "next_action_at": "NULL",
}
_RECEIPT = {"id": "made.id", "ref": "made.id", "seq": "n", "sealed_at": "made.at"}
_DAY = "(made.at AT TIME ZONE 'UTC')::date"
_MEASURED = {
    "decision_id": "made.id",
    "day": _DAY,
    "marks": reduce(
        lambda marks, name: f"array_replace({marks}, '{name}@' || day, '{name}@' || {_DAY})", DATED, "marks"
    ),
    "timings": "paced.timings",
    "words": "words || key",
}
_MENTIONS = """
INSERT INTO decisions_mention (tenant_id, email, decision_id) SELECT %s::uuid, subject, id FROM made WHERE subject <> ''
ORDER BY subject, id"""
_OWN_TERMS = "INSERT INTO receipts_term (tenant_id, key, sealed_at, seq) SELECT %s::uuid, key, at, n FROM made"
_INDEXES = """
SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
WHERE indrelid = %s::regclass AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)"""


def seed(desk, total):
    """Grows the desk's tenant to `total` receipts. Order N and ticket N exist for nearly every N up to that."""
    mix, tenant = _originals(desk), desk.tenant
    while terms.catch_up(tenant.id, words.read):
        pass
    tallying.catch_up(patience_s=60)
    keys = ",".join(str(terms.key_of(str(each))) for each in range(1, total + 1))
    given = {"first": tenant.receipts.count() + 1, "last": total, "now": timezone.now(), "mix": mix}
    with connection.cursor() as cursor:
        cursor.execute(_PLAN.format(people=PEOPLE, days=DAYS, paces=PACES), given | {"keys": f"{{{keys}}}"})
    same = "seed.decision_id = seed_id"
    jobs = [
        (Decision, _DECISION, "seed.id = seed_id", _MENTIONS),
        (Measured, _MEASURED, f"{same} JOIN paced USING (seed_id, pace)"),
        (Receipt, _RECEIPT, "seed.id = seed_id"),
        (Term, {"sealed_at": "made.at", "seq": "n", "source": "NULL"}, "seed.seq = seed_seq", _OWN_TERMS),
        (Event, {"decision_id": "made.id", "at": "seed.at + shift"}, same),
    ]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda job: _copy(tenant, *job), jobs))
    _tally_again()
    for place in (TallyPlace, Bookmark):
        place.objects.update_or_create(defaults={"last_event": Event.objects.latest("id").id, "gaps": []})
    with connection.cursor() as cursor:
        for table in ("receipts_chainhead", "receipts_bookmark"):
            cursor.execute(f"UPDATE {table} SET seq = greatest(seq, %s) WHERE tenant_id = %s", [total, tenant.id])
        cursor.execute("DROP TABLE made, paced")
        cursor.execute("VACUUM ANALYZE inbox_tally, decisions_mention")


def _tally_again():
    Tally.objects.all().delete()
    alike = Measured.objects.values("tenant_id", "gate", "timeouts", "day", "marks", "timings").annotate(n=Count("*"))
    with connection.cursor() as cursor:
        cursor.execute("SET work_mem = '256MB'")
        tallying.add((SimpleNamespace(**row), row["n"]) for row in alike.iterator())
        cursor.execute("RESET work_mem")


def _originals(desk):
    """A hundred ids, in which each real decision is as common as its copies will be."""
    about = {"title": "Remind a colleague", "subject": f'"{desk.email("employee")}"'}
    desk.apply(actions={"order.remind": TAG | about})
    unusual = [scenes.SCENES[name](desk) for name in UNUSUAL]
    desk.earn()
    alone = scenes.tag(desk, **SURE)
    refunds = [desk.answer(scenes.refund(desk, **SURE), who=who) for who in ("lead", "colleague")]
    said = {"order_id": desk.shop.add_order(), "tag": "review"}
    reminder = desk.answer(desk.propose("order.remind", said, intent="Ask for the review that blocks a release."))
    mix = [*unusual, *refunds * 16, *[reminder] * 20, *[alone] * 40]
    assert len(mix) == 100
    assert all(each.closed for each in mix)
    return [mix[place * 37 % 100].id for place in range(100)]


def _copy(tenant, model, own, of_the_original, and_then=None):
    """In a thread, so on a connection of its own. Indexes are much cheaper to build afterwards."""
    table = model._meta.db_table
    columns = [each.column for each in model._meta.concrete_fields if each is not model._meta.auto_field]
    values = ", ".join(own.get(each, f'seed."{each}"') for each in columns)
    with closing(connection), connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica; SET maintenance_work_mem = '1GB'")
        cursor.execute("SET enable_mergejoin = off; SET jit = off")  # so that rows are laid down oldest first
        indexes = cursor.execute(_INDEXES, [table]).fetchall()
        for name, _ in indexes:
            cursor.execute(f"DROP INDEX {name}")
        quoted = ", ".join(f'"{each}"' for each in columns)
        cursor.execute(
            f"INSERT INTO {table} ({quoted}) SELECT {values} FROM made JOIN {table} seed ON {of_the_original}"
        )
        if and_then:
            cursor.execute(f"{and_then} ON CONFLICT DO NOTHING", [tenant.id])
        for _, definition in indexes:
            cursor.execute(definition)
        cursor.execute(f"VACUUM ANALYZE {table}")
