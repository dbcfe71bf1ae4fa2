"""/me, /activity, the searches and /insights beside a long history: `python -m tests.benchmarks.million [RECEIPTS]`.

A million receipts take about 15 GB of temporary disk. It exits with 1 if a page misses its target.
"""

import argparse
import random
from datetime import timedelta
from uuid import uuid4

from tests.benchmarks import everything, in_process
from tests.benchmarks.timing import measure

REQUESTS = 20
PAGE_MS, INSIGHTS_MS = 150, 500
LISTING = "/api/v1/decisions"
READ_ALL = ("/activity.csv", "/me/data.json", "sayso erase")  # which is their job, and takes minutes


def pages(total):
    """Each is (who, name, its address or a maker of addresses)."""
    from django.utils import timezone

    from inbox.insights.index import first_id_at
    from tests.benchmarks.seeding import DAYS

    def order():
        return random.randint(total // 10, total)

    def moment():
        return timezone.now() - timedelta(days=random.uniform(0, DAYS))

    def about_employee():
        return random.randrange(max(total // 5_000, 1)) * 5_000 + random.randrange(100)

    year = f"first={timezone.localdate() - timedelta(days=364)}"
    activity = {
        "/activity": "/activity",
        "/activity, a later page": lambda: f"/activity?before={first_id_at(moment())}",
        "/activity, an order": lambda: f"/activity?q=order:{order()}",
        "/activity, a common word": "/activity?q=lamp",
        "/activity, two common words that never meet": "/activity?q=lamp+late",
        "/activity, no match": "/activity?q=nowhere",
        "/activity, an unusual state": "/activity?state=rejected",
        "/activity, a state that none has": "/activity?state=failed_safe",
        "/activity, behind a figure": f"/activity?counted=review:overridden&{year}",
        "/activity, behind one day": lambda: f"/activity?counted=arrived&first={(day := moment().date())}&last={day}",
    }
    withheld = {
        "/activity, a word whose matches are all withheld": "/activity?q=release",
        "/activity, a filter whose matches are all withheld": "/activity?action=order.remind",
        "/activity, both and a state": "/activity?q=release&action=order.remind&state=verified",
    }
    insights = {"/insights": "/insights", "/insights, a year": f"/insights?{year}"}
    insights["/insights, a year's table"] = f"/insights/keeping-up?{year}"
    by_reader = {
        "employee": {
            "/me": "/me",
            "/me, an order": lambda: f"/me?q={about_employee()}",
            "/me, a common word": "/me?q=review",
            "/me, no match": "/me?q=nowhere",
            f"{LISTING}, none to see": LISTING,
        },
        "owner": activity | insights,
        "lead": activity | insights | {LISTING: LISTING},
        "admin": activity | withheld | {LISTING: LISTING, f"{LISTING}, all withheld": f"{LISTING}?action=order.remind"},
        "accountant": {"/activity, a queue with nothing in it": "/activity", f"{LISTING}, none to see": LISTING},
        "auditor": {
            "/audit": "/audit",
            "/audit, an order": lambda: f"/audit?q=order+{order()}",
            "/audit, a person": "/audit?person=lead",
            "/audit, an action and a day": lambda: f"/audit?action=order.tag&last={moment().date()}",
            "/audit, a person and an action": "/audit?person=lead&action=order.tag",
            "/audit, two common words that never meet": "/audit?person=employee&action=order.tag",
            "/audit, no match": "/audit?q=nowhere",
        },
    }
    return [(who, name, address) for who, theirs in by_reader.items() for name, address in theirs.items()]


def the_rest(desk, starts):
    from decisions.engine import Engine
    from decisions.models import Decision

    def is_wanted(name):
        return name.startswith(tuple(starts)) if starts else name not in READ_ALL

    one = Decision.objects.filter(action="order.remind").latest("id").id
    examples = {
        f"{page}/ID": f"{page}/{one}" for page in ("/decisions", "/me/actions", "/audit/receipts", "/api/v1/decisions")
    }
    for name, case in (("/inbox/ID", {}), ("/inbox/ID, in a case", {"case": "ticket-500"})):
        examples[name] = f"/inbox/{desk.submit('script.run', {'name': str(uuid4())}, **case).id}"
    Engine().wake()
    yield from everything.pages(desk, examples, is_wanted, requests=3)
    yield from everything.commands(desk, is_wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipts", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--requests", type=int, default=REQUESTS, help="for each page")
    parser.add_argument("--everything", nargs="*", metavar="START", help="instead, all else, or what starts so")
    parser.add_argument("--keep", **in_process.KEEP)
    options = parser.parse_args()
    with in_process.sayso(options.keep):
        from tests.benchmarks.seeding import seed

        total, missed = max(options.receipts, 1_000), 0
        desk = in_process.seeded("acme", lambda desk: seed(desk, total))
        if options.everything is not None:
            return everything.report(dict(the_rest(desk, options.everything)))
        for who, name, address in pages(total):
            reader = desk.browser(who)
            reader.defaults["HTTP_AUTHORIZATION"] = f"Bearer {desk.token(who)}"
            timing = measure(reader, address, options.requests)
            target = INSIGHTS_MS if name.startswith("/insights") else PAGE_MS
            missed += timing.p95 >= target
            print(f"{who}, {name}: {timing}" + (f". MISSES {target} ms" if timing.p95 >= target else ""), flush=True)
    raise SystemExit(bool(missed))


if __name__ == "__main__":
    main()
