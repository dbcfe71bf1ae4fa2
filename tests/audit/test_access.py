from uuid import uuid4

from django.db import transaction
from django.test import Client
from django.urls import resolve

from decisions.models import Incident
from decisions.provider_checks import schedule
from inbox.audit import urls
from receipts.models import Destination, Receipt
from tests.inbox.reading import submit

IN = "sign-in"
# fmt: off
TABLE = {
    #                                   owner admin audit lead  empl  anon  other tenant's owner
    "GET /audit":                       (200, 200,  200,  403,  403,  IN,   200),
    "GET /audit/receipts/{receipt}":    (200, 200,  200,  403,  404,  IN,   404),
    "POST /audit/receipts/{receipt}":   (302, 302,  302,  403,  404,  IN,   404),
    "GET /audit/log":                   (200, 200,  200,  403,  403,  IN,   200),
    "GET /audit/chain":                 (200, 200,  200,  403,  403,  IN,   200),
    "POST /audit/chain":                (302, 302,  302,  403,  403,  IN,   409),
    "GET /audit/chain/progress":        (200, 200,  200,  403,  403,  IN,   200),
    "GET /audit/checkpoints":           (200, 200,  200,  403,  403,  IN,   200),
    "POST /audit/checkpoints":          (302, 302,  403,  403,  403,  IN,   409),
    "POST /audit/checkpoints/remove":   (302, 302,  403,  403,  403,  IN,   302),
    "GET /audit/key.pem":               (200, 200,  200,  403,  403,  IN,   200),
    "GET /audit/export":                (200, 200,  200,  403,  403,  IN,   200),
    "POST /audit/export":               (200, 200,  200,  403,  403,  IN,   409),
    "GET /audit/export/progress":       (200, 200,  200,  403,  403,  IN,   200),
    "GET /audit/verify":                (200, 200,  200,  403,  403,  IN,   200),
    "POST /audit/verify":               (400, 400,  400,  403,  403,  IN,   400),
    "GET /audit/providers":             (200, 200,  200,  403,  403,  IN,   200),
    "POST /audit/providers":            (302, 302,  403,  403,  403,  IN,   409),
    "GET /audit/incidents":             (200, 200,  200,  403,  403,  IN,   200),
    "POST /audit/incidents":            (302, 403,  403,  403,  403,  IN,   409),
    "POST /audit/incidents/end":        (302, 403,  403,  403,  403,  IN,   302),
}
# fmt: on


def test_every_route_is_in_the_table():
    tabled = {resolve(row.split()[1].format(receipt=uuid4())).url_name for row in TABLE}

    assert tabled == {each.name for each in urls.urlpatterns}


def test_each_caller_gets_what_the_table_says(desk, other_desk):
    decision = desk.answer(desk.refund()[1])
    submit(desk, "admin", "/audit/checkpoints", mail="keeper@audit.test", every=300)
    form = {"tenant": desk.tenant.id, "mail": "new@audit.test", "every": 300}
    form["destination"] = Destination.objects.get().id
    desk.apply(connections={"books": {"kind": "records"}})
    schedule.attend()
    desk.skip(minutes=2)
    incident = {"reason": "A fault.", "case": "7", "lasts": 1}
    submit(desk, "owner", "/audit/incidents", **incident)
    form |= incident | {"connection": "books", "incident": Incident.objects.get().id}
    callers = [*map(desk.browser, ("owner", "admin", "auditor", "lead", "employee")), Client()]
    outsider, sealed, got = other_desk.browser("owner"), Receipt.objects.count(), {}

    for row in TABLE:
        method, path = row.format(receipt=decision.id).split()
        for caller in (*callers, outsider):
            with transaction.atomic():
                response = caller.get(path) if method == "GET" else caller.post(path, form)
                status = IN if response.get("Location", "").startswith("/login") else response.status_code
                got[row], content = (*got.get(row, ()), status), response.getvalue()
                if method == "GET" or status not in (200, 302) or caller is outsider:
                    assert Receipt.objects.count() == sealed, row
                    assert decision.target.encode() not in content, row
                if caller is outsider:
                    assert b"keeper@" not in content and b"Refund an order" not in content, row
                transaction.set_rollback(True)

    assert got == TABLE
