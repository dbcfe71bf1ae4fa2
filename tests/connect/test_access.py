from django.db import transaction
from django.test import Client
from django.urls import resolve
from django.utils import timezone

from inbox.connect.urls import urlpatterns
from org.models import Agent, Token
from tests.connect.conftest import just_signed_in

IN = "sign-in"
CALLERS = ("owner", "admin", "auditor", "lead", "employee", "anonymous", "outsider")
TABLE = {
    "GET /connect": (200, 200, 403, 403, 403, IN, 200),
    "POST /connect": (302, 302, 403, 403, 403, IN, 409),
    "GET /connect/{agent}": (200, 200, 403, 403, 403, IN, 404),
    "POST /connect/{agent}": (200, 200, 403, 403, 403, IN, 404),
    "GET /connect/{agent}/revoke/{label}": (200, 200, 403, 403, 403, IN, 404),
    "POST /connect/{agent}/revoke/{label}": (302, 302, 403, 403, 403, IN, 404),
    "GET /connect/{agent}/watch": (200, 200, 403, 403, 403, IN, 404),
    "GET /connect/suspended": (200, 200, 403, 403, 403, IN, 200),
    "POST /connect/suspended": (302, 302, 403, 403, 403, IN, 400),
    "GET /connect/sayso-client.tar.gz": (200, 200, 200, 200, 200, 200, 200),
}


def stored():
    return list(Agent.objects.values()), list(Token.objects.values())


def test_each_caller_gets_what_the_table_says(desk, other_desk, bots_page):
    desk.propose("acme.secret", {})
    Token.objects.update(suspended_at=timezone.now())
    label, before = Token.objects.get().label, stored()
    clients = {name: just_signed_in(desk.person(name)) for name in CALLERS[:5]}
    clients |= {"anonymous": Client(), "outsider": just_signed_in(other_desk.person("owner"))}
    form, names = {"tenant": desk.tenant.id, "name": "new", "seen": 1, "chosen": label, "verdict": "reinstated"}, set()

    for row, statuses in TABLE.items():
        method, path = row.format(agent=bots_page.removeprefix("/connect/"), label=label).split()
        names.add(resolve(path).url_name)
        for name, status in zip(CALLERS, statuses, strict=True):
            with transaction.atomic():
                client = clients[name]
                response = client.get(path) if method == "GET" else client.post(path, form)
                got = IN if response.get("Location", "").startswith("/login") else response.status_code
                assert got == status, (row, name)
                if name not in ("owner", "admin"):
                    assert b"acme.secret" not in response.content
                assert (stored() != before) == (method == "POST" and name in ("owner", "admin")), (row, name)
                transaction.set_rollback(True)

    assert names == {pattern.name for pattern in urlpatterns}


def test_an_agents_page_revokes_only_that_agents_keys(desk, admin, bots_page):
    for holder in ("owner", "tagger"):
        label = desk.token(holder).rpartition("_")[0]

        assert admin.client.post(f"{bots_page}/revoke/{label}").status_code == 404
