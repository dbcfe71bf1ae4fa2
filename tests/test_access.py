"""Everyone on every route. Each caller sends all that they have: a session if they are a person, and a token."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from uuid import uuid4

import pytest
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.test import Client
from django.urls import Resolver404, URLResolver, get_resolver, resolve
from django.utils import timezone

from decisions import authorizing, autonomy
from decisions.models import Event, HumanRequest
from org.models import Login
from receipts.models import Receipt
from tests.inbox import scenes
from tests.org.people import PASSWORD

# lead reviews this gate, and accountant another. bot made the proposals. The last two belong to another tenant.
CALLERS = "owner admin auditor lead accountant employee deactivated anonymous bot tagger outsider outside_bot"
IN = "sign-in"  # a redirect to it

# fmt: off
TABLE = {
    #                                       owner admin audit lead  acct  empl  deact anon  bot   other other tenant's
    #                                                                                             agent owner agent
    "GET /":                                (302, 302,  302,  302,  302,  302,  403,  IN,   IN,   IN,   302,  IN),
    "POST /tenant":                         (302, 302,  302,  302,  302,  302,  403,  IN,   IN,   IN,   404,  IN),
    "GET /inbox":                           (200, 403,  403,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /inbox/{waiting}":                 (200, 302,  302,  200,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "POST /inbox/{waiting}":                (302, 403,  403,  302,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "GET /decisions/{waiting}":             (200, 200,  200,  200,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "POST /decisions/{waiting}":            (302, 403,  403,  302,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "GET /decisions/{waiting}/edit":        (200, 403,  403,  200,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "POST /decisions/{waiting}/edit":       (302, 403,  403,  302,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "GET /decisions/{waiting}/watch":       (200, 200,  200,  200,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "POST /decisions/{waiting}/reveal":     (302, 302,  302,  302,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "GET /attention":                       (200, 200,  403,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /attention/{item}":                (200, 200,  403,  200,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "POST /attention/{item}":               (302, 302,  403,  302,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "GET /activity":                        (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /activity.csv":                    (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /insights":                        (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /insights/rules":                  (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /insights/rules.csv":              (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "POST /decisions/{practice}/practice":  (302, 403,  403,  302,  404,  404,  403,  IN,   IN,   IN,   404,  IN),
    "GET /status":                          (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /status/pause":                    (200, 200,  403,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "POST /status/pause":                   (302, 302,  403,  302,  302,  403,  403,  IN,   IN,   IN,   409,  IN),
    "GET /status/switch":                   (200, 200,  403,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "POST /status/switch":                  (302, 302,  403,  302,  302,  403,  403,  IN,   IN,   IN,   409,  IN),
    "GET /standing":                        (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "GET /standing/new":                    (200, 403,  403,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "POST /standing/new":                   (302, 403,  403,  302,  403,  403,  403,  IN,   IN,   IN,   409,  IN),
    "GET /standing/tiny/terms":             (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   404,  IN),
    "POST /standing/tiny/terms":            (302, 403,  403,  302,  403,  403,  403,  IN,   IN,   IN,   404,  IN),
    "GET /standing/tiny/revoke":            (200, 200,  403,  200,  200,  403,  403,  IN,   IN,   IN,   404,  IN),
    "POST /standing/tiny/revoke":           (302, 302,  403,  302,  302,  403,  403,  IN,   IN,   IN,   404,  IN),
    "GET /agents":                          (200, 200,  200,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "POST /agents":                         (302, 302,  403,  302,  302,  403,  403,  IN,   IN,   IN,   409,  IN),
    "GET /requests":                        (200, 200,  200,  200,  200,  200,  403,  IN,   IN,   IN,   200,  IN),
    "POST /requests":                       (302, 302,  302,  302,  302,  302,  403,  IN,   IN,   IN,   409,  IN),
    "GET /questions":                       (200, 200,  200,  200,  200,  200,  403,  IN,   IN,   IN,   200,  IN),
    "GET /questions/{question}":            (200, 404,  404,  404,  404,  200,  403,  IN,   IN,   IN,   404,  IN),
    "POST /questions/{question}":           (302, 404,  404,  404,  404,  302,  403,  IN,   IN,   IN,   404,  IN),
    "GET /spot-checks/{drawn}":             (200, 403,  403,  200,  404,  403,  403,  IN,   IN,   IN,   404,  IN),
    "POST /spot-checks/{drawn}":            (302, 403,  403,  302,  404,  403,  403,  IN,   IN,   IN,   404,  IN),
    "GET /settings/away":                   (200, 403,  403,  200,  200,  403,  403,  IN,   IN,   IN,   200,  IN),
    "POST /settings/away":                  (302, 403,  403,  302,  302,  403,  403,  IN,   IN,   IN,   302,  IN),
    "GET /setup/wrong":                     (410, 410,  410,  410,  410,  410,  410,  410,  410,  410,  410,  410),
    "POST /api/v1/decisions":               (403, 403,  403,  403,  403,  403,  401,  401,  201,  201,  403,  201),
    "POST /api/v1/decisions/batch":         (403, 403,  403,  403,  403,  403,  401,  401,  200,  200,  403,  200),
    "GET /api/v1/decisions/{waiting}":      (200, 200,  200,  200,  404,  404,  401,  401,  200,  404,  404,  404),
    "POST /api/v1/decisions/{waiting}/responses":
                                            (200, 403,  403,  200,  404,  404,  401,  401,  403,  404,  404,  404),
    "POST /api/v1/decisions/{waiting}/reveal":
                                            (200, 200,  200,  200,  404,  404,  401,  401,  403,  404,  404,  404),
    "POST /api/v1/decisions/{lacking}/evidence":
                                            (403, 403,  403,  403,  404,  404,  401,  401,  200,  404,  404,  404),
    "POST /api/v1/decisions/{ready}/claim": (403, 403,  403,  403,  404,  404,  401,  401,  200,  404,  404,  404),
    "POST /api/v1/decisions/{claimed}/report":
                                            (403, 403,  403,  403,  404,  404,  401,  401,  200,  404,  404,  404),
    "GET /api/v1/decisions/{disclosed}/records":
                                            (403, 403,  403,  403,  404,  404,  401,  401,  200,  404,  404,  404),
    "GET /api/v1/decisions":                (200, 200,  200,  200,  200,  200,  401,  401,  200,  200,  200,  200),
    "POST /api/v1/decisions/{waiting}/withdraw":
                                            (403, 403,  403,  403,  404,  404,  401,  401,  200,  404,  404,  404),
    "PUT /api/v1/actions/pay":              (403, 403,  403,  403,  403,  403,  401,  401,  200,  200,  403,  200),
    "POST /api/v1/reads":                   (403, 403,  403,  403,  403,  403,  401,  401,  200,  202,  403,  400),
    "POST /api/v1/facts":                   (403, 403,  403,  403,  403,  403,  401,  401,  201,  403,  403,  403),
    "POST /api/v1/facts/read":              (403, 403,  403,  403,  403,  403,  401,  401,  200,  403,  403,  403),
    "GET /api/v1/requests":                 (403, 403,  403,  403,  403,  403,  401,  401,  200,  200,  403,  200),
    "PUT /api/v1/switch":                   (200, 200,  403,  200,  200,  403,  401,  401,  403,  403,  200,  403),
    "GET /api/v1/schema":                   (200, 200,  200,  200,  200,  200,  200,  200,  200,  200,  200,  200),
    "GET /api/v1/docs":                     (200, 200,  200,  200,  200,  200,  200,  200,  200,  200,  200,  200),
    "GET /api/nowhere":                     (404, 404,  404,  404,  404,  404,  404,  404,  404,  404,  404,  404),
}
# fmt: on
MAY_SEE_THE_DECISIONS = ("owner", "admin", "auditor", "lead", "bot")


@dataclass
class Caller:
    client: Client = field(default_factory=Client)
    token: str = ""


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern).removeprefix("^" if prefix else "")
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def rows():
    """Of this table, and of the `TABLE` or `ADDRESSES` in each package's test_access.py."""
    yield from TABLE
    for file in Path(__file__).parent.glob("*/test_access.py"):
        names = vars(import_module(f"tests.{file.parent.name}.test_access"))
        yield from names.get("TABLE") or names["ADDRESSES"]


def route_of(row):
    for filler in (uuid4(), 1):
        with suppress(Resolver404):
            return resolve(re.sub("{.*?}|<.*?>", str(filler), row.split()[-1].partition("?")[0])).route
    return f"no route for {row}"


def test_every_route_has_a_row():
    assert set(map(route_of, rows())) == set(routes(get_resolver()))


@pytest.fixture
def callers(desk, other_desk):
    def person(desk, name):
        return Caller(desk.browser(name), desk.token(name))

    Login.objects.update(password=make_password(PASSWORD))
    found = {name: person(desk, name) for name in ("owner", "admin", "auditor", "lead", "accountant", "employee")}
    found |= {"deactivated": person(desk, "colleague"), "outsider": person(other_desk, "owner"), "anonymous": Caller()}
    found |= {name: Caller(token=desk.token(name)) for name in ("bot", "tagger")}
    found["outside_bot"] = Caller(token=other_desk.token("bot"))
    desk.file["people"] = [entry for entry in desk.file["people"] if entry["email"] != desk.email("colleague")]
    desk.file["agents"][0]["charter"] += ["memory.annotate", "data.read.facts"]
    desk.apply(gates={"books": {"reviewers": "finance"}, "checks": {"kind": "G6", "reviewers": "leads"}})
    desk.change_gate("policy", kind="G5", expert=desk.email("employee"))
    return found


def send(caller, method, path, desk, digest):
    """A request that would succeed for someone who may make it."""
    headers = {"Authorization": f"Bearer {caller.token}", "Idempotency-Key": "new"}
    if method == "GET":
        query = {} if path.startswith("/api/") else {"stamp": "old", "polls": 1, "asking": 1}
        return caller.client.get(path, query, headers=headers)
    answer = {"response": "approve", "digest": digest}
    if not path.startswith("/api/"):
        form = {"tenant": desk.tenant.id, "params/cents": "1", "resolution": "dealt_with", "reason": "Done."}
        form |= {"scope": "tenant", "level": "HALT", "seen": "NORMAL", "matter": "order.raise_pay", "text": "Please."}
        form |= {"id": "new", "actions": "order.refund", "count": 1, "per": "P1D", "until": "2099-01-01"}
        form |= {"answer": "Yes.", "outcome": "fine", "back": "1"}
        return caller.client.post(path, form | answer | _own_fields(path, desk), headers=headers)
    body = {
        "decisions": {"action": "order.tag", "params": {}, "intent": "Try."},
        "batch": {"proposals": []},
        "responses": answer,
        "claim": {},
        "reveal": {},
        "withdraw": {},
        "pay": {"title": "Pay", "params": {}},
        "evidence": {"evidence": ["Here."]},
        "report": {"result": "applied"},
        "reads": {"action": "order.look", "params": {"order_id": "order-1"}},
        "facts": {"person": desk.email("employee"), "text": "Works mornings.", "source": "The rota"},
        "read": {"person": desk.email("employee"), "purpose": "To fill a shift"},
        "switch": {"level": "HALT"},
    }[path.rpartition("/")[2]]
    return caller.client.generic(method, path, json.dumps(body), "application/json", headers=headers)


def written():
    return [model.objects.count() for model in (Event, Receipt, HumanRequest)]


def _own_fields(path, desk):
    match path.rpartition("/")[2]:
        case "practice":
            return {"response": "agree"}
        case "terms":
            return {"digest": authorizing.overview(desk.tenant, timezone.now())[-1].digest}
        case "agents":
            return {"track": autonomy.tracks(desk.person("owner"))[0].id, "seen": "AUTONOMOUS", "move": "PROPOSE"}
    return {}


def test_each_caller_gets_what_the_table_says(desk, callers):
    scenes.reserve_pay(desk)
    scenes.grant(desk, "tiny", signers=())
    practice, disclosed = scenes.shadowed(desk), desk.answer(scenes.read_for_another_purpose(desk))
    waiting, repair = scenes.refund(desk), scenes.SCENES["repair_escalated"](desk)
    ids = {"waiting": waiting.id, "ready": scenes.SCENES["ready"](desk).id, "claimed": scenes.claimed(desk).id}
    ids |= {"item": repair.escalations.get().id, "practice": practice.id, "disclosed": disclosed.id}
    desk.answer(waiting, "consult", reason="Well?")
    ids |= {"question": waiting.questions.get().id, "lacking": desk.answer(desk.refund()[1], "request_evidence").id}
    desk.change_action("order.tag", audit="checks")
    desk.grant("order.tag")
    ids["drawn"] = desk.tag()[1].id
    before, expected, got = written(), {}, {}

    for row, statuses in TABLE.items():
        for name, status in zip(CALLERS.split(), statuses, strict=True):
            with transaction.atomic():
                response = send(callers[name], *row.format(**ids).split(), desk, waiting.digest)
                expected[row, name] = status
                got[row, name] = IN if response.get("Location", "").startswith("/login") else response.status_code
                if got[row, name] == IN or response.status_code >= 400:
                    assert written() == before, f"{row} refused {name}, and still changed something"
                if name not in MAY_SEE_THE_DECISIONS:
                    assert b"order:order-" not in response.getvalue(), f"{row} showed {name} a decision"
                transaction.set_rollback(True)

    assert got == expected
