"""A year of history of any size, for timing pages: `seed(desk, total)`, outside any transaction.

Some decisions go through the real engine, and SQL copies them with their events, receipts and search terms. A copy has
its own id, time, order, case and subject. Its receipt repeats the original's text and has no personal values, so the
chain does not verify; `tests.benchmarks.audit` makes one that does.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from django.db import connection
from django.utils import timezone

from decisions.models import Decision, Event
from inbox.audit import words
from receipts import terms
from receipts.models import Receipt, Term
from tests.inbox import scenes
from tests.support.desk import SURE
from tests.support.tenant_file import TAG

DAYS = 360
PEOPLE = 50  # `employee` and 49 others share the decisions that are about someone: a fifth of all
UNUSUAL = ("rejected", "denied", "failed", "compensated", "withdrawn", "reported", "shadowed", "taken_over")

# Each copy's number `n` is also its order's, and its receipt's place in the chain.
_PLAN = """
CREATE UNLOGGED TABLE made AS
SELECT n, (lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(n), 15, '0'))::uuid
    AS id, at, seed.id AS seed_id, seq AS seed_seq, at - seed.created_at AS shift,
    CASE WHEN seed.subject = '' OR n / 100 %% {people} = 0 THEN seed.subject
        ELSE 'person-' || n / 100 %% {people} || '@example.com' END AS subject
FROM generate_series(%(first)s::int, %(last)s) n
CROSS JOIN LATERAL (SELECT %(now)s - interval '1 hour' - (%(last)s - n) * interval '{days} days' / %(last)s AS at) t
JOIN decisions_decision seed ON seed.id = (%(mix)s::uuid[])[1 + n %% 100]
JOIN receipts_receipt ON receipts_receipt.id = seed.id ORDER BY n"""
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
_OWN_TERMS = """
INSERT INTO receipts_term (tenant_id, key, sealed_at, seq)
SELECT %s::uuid, key, at, n FROM made JOIN unnest(%s::bigint[]) WITH ORDINALITY given (key, place) ON n = place"""
_INDEXES = """
SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
WHERE indrelid = %s::regclass AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)"""


def seed(desk, total):
    """Grows the desk's tenant to `total` receipts. Order N and ticket N exist for nearly every N up to that."""
    mix, tenant = _originals(desk), desk.tenant
    while terms.catch_up(tenant.id, words.read):
        pass
    first = tenant.receipts.count() + 1
    with connection.cursor() as cursor:
        given = {"first": first, "last": total, "now": timezone.now(), "mix": mix}
        cursor.execute(_PLAN.format(people=PEOPLE, days=DAYS), given)
        cursor.execute("ANALYZE")
    keys = [terms.key_of(str(each)) for each in range(1, total + 1)]
    jobs = [
        (Decision, _DECISION, "seed.id = seed_id"),
        (Receipt, _RECEIPT, "seed.id = seed_id"),
        (Event, {"decision_id": "made.id", "at": "seed.at + shift"}, "seed.decision_id = seed_id"),
        (Term, {"sealed_at": "made.at", "seq": "n", "source": "NULL"}, "seed.seq = seed_seq", [tenant.id, keys]),
    ]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda job: _copy(*job), jobs))
    with connection.cursor() as cursor:
        for table in ("receipts_chainhead", "receipts_bookmark"):
            cursor.execute(f"UPDATE {table} SET seq = greatest(seq, %s) WHERE tenant_id = %s", [total, tenant.id])
        cursor.execute("DROP TABLE made")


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


def _copy(model, own, of_the_original, own_terms=None):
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
        if own_terms:
            cursor.execute(f"{_OWN_TERMS} ON CONFLICT DO NOTHING", own_terms)
        for _, definition in indexes:
            cursor.execute(definition)
        cursor.execute(f"VACUUM ANALYZE {table}")
