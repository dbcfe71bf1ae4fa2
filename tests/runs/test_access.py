from uuid import uuid4

from django.db import transaction
from django.test import Client

from tests.support.runs import run_now

IN = "sign-in"
# lead manages the agent, and colleague asked for the run.
PEOPLE = ("owner", "admin", "auditor", "lead", "colleague", "accountant", "employee")
# fmt: off
TABLE = {
    #                                owner admin audit lead  coll  acct  empl  anon  other tenant's owner
    "GET /runs":                     (200, 200,  200,  200,  200,  200,  200,  IN,   200),
    "POST /runs":                    (302, 302,  403,  302,  302,  403,  403,  IN,   409),
    "GET /runs/{run}":               (200, 200,  200,  200,  200,  404,  404,  IN,   404),
    "GET /runs/{run}/reads/list":    (200, 200,  200,  403,  403,  404,  404,  IN,   404),
    "POST /events/acme/shop":        (401, 401,  401,  401,  401,  401,  401,  401,  401),
}
# fmt: on


def test_each_caller_gets_what_the_table_says(desk, other_desk, define):
    define()
    run = run_now(desk, "watcher", "Please look.", who="colleague")
    callers, got = [*map(desk.browser, PEOPLE), Client(), other_desk.browser("owner")], {}
    form = {"tenant": desk.tenant.id, "agent": "watcher", "key": uuid4(), "text": "Go."}

    for row in TABLE:
        method, path = row.format(run=run.id).split()
        for caller in callers:
            with transaction.atomic():
                response = caller.get(path) if method == "GET" else caller.post(path, form)
                status = IN if response.get("Location", "").startswith("/login") else response.status_code
                got[row] = (*got.get(row, ()), status)
                transaction.set_rollback(True)

    assert got == TABLE
