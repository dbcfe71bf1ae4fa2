"""Everyone on every route of /me and /disputes. The matters are the employee's, and the lead is their manager."""

from django.db import transaction
from django.test import Client
from django.urls import resolve

from inbox.me.urls import urlpatterns
from tests.me.conftest import FRIDAYS

CALLERS = ("employee", "lead", "owner", "auditor", "outsider", "anonymous")
IN = "sign-in"

# fmt: off
TABLE = {
    #                                    empl lead owner audit other anon
    "GET /me":                           (200, 200, 200, 200, 200, IN),
    "GET /me/data.json":                 (200, 200, 200, 200, 200, IN),
    "GET /me/actions/{action}":          (200, 404, 404, 404, 404, IN),
    "POST /me/actions/{action}/mark":    (302, 404, 404, 404, 404, IN),
    "GET /me/actions/{action}/dispute":  (200, 404, 404, 404, 404, IN),
    "POST /me/actions/{action}/dispute": (302, 404, 404, 404, 404, IN),
    "GET /me/facts/{fact}/dispute":      (200, 404, 404, 404, 404, IN),
    "POST /me/facts/{fact}/dispute":     (302, 404, 404, 404, 404, IN),
    "GET /disputes":                     (200, 200, 200, 200, 200, IN),
    "GET /disputes/{dispute}":           (200, 200, 404, 404, 404, IN),
    "POST /disputes/{dispute}":          (302, 302, 404, 404, 404, IN),
}
# fmt: on


def test_each_caller_gets_what_the_table_says(staff, desk, other_desk):
    ids = {"action": staff.act("feedback.concern").id, "fact": staff.note().id}
    ids["dispute"] = staff.dispute(staff.note("Prefers mornings")).id
    clients = {name: desk.browser(name) for name in CALLERS[:4]}
    clients |= {"outsider": other_desk.browser("owner"), "anonymous": Client()}
    form, got = {"useful": "yes", "text": "No.", "do": "reply"}, {}

    for row in TABLE:
        method, path = row.format(**ids).split()
        for name, client in clients.items():
            with transaction.atomic():
                response = client.post(path, form) if method == "POST" else client.get(path)
                status = IN if response.get("Location", "").startswith("/login") else response.status_code
                got[row] = (*got.get(row, ()), status)
                assert name == "employee" or FRIDAYS.encode() not in response.getvalue()
                transaction.set_rollback(True)

    assert got == TABLE
    assert {resolve(row.split()[1].format(**ids)).url_name for row in TABLE} == {each.name for each in urlpatterns}
