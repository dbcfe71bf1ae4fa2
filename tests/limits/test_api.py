"""The API's limits of size and nesting."""

import json
from uuid import uuid4

import pytest

from decisions.models import Decision
from policy import drafts
from tests.decisions.test_groups import ANNOUNCE
from tests.limits.caps import capped
from tests.support.tenant_file import REFUND

RUN = {"action": "script.run", "params": {"name": "reindex"}, "intent": "Rebuild the index."}
FACT = {"person": "employee@acme.test", "text": "Works late.", "source": "Schedule"}
TOOL = {"title": "Reindex", "params": {"type": "object"}}
MIB = 2**20


def text(size):
    return "x" * size


def many(item):
    return lambda size: [item] * size


# Where it is sent, the rest of the body, and each field with its limit and what fills it.
FIELDS = {
    "a proposal": (
        ("POST", "/decisions", RUN),
        [
            ("action", 255, text),
            ("case", 255, text),
            ("intent", 20_000, text),
            ("rationale", 20_000, text),
            ("what_would_make_me_wrong", 20_000, text),
            ("evidence", 100, many("order:1")),
            ("signals", 100, many({})),
            ("after", 20, many(str(uuid4()))),
            ("alternatives", 20, many("Wait.")),
            ("expected_effect", 10, many("true")),
            ("expected_effect", 500, lambda size: ["true".ljust(size)]),
        ],
    ),
    "a batch": (("POST", "/decisions/batch", {}), [("proposals", 100, many({}))]),
    "a tool": (("PUT", "/actions/script.index", TOOL), [("title", 200, text), ("description", 10_000, text)]),
    "a fact": (("POST", "/facts", FACT), [("text", 5_000, text), ("source", 200, text)]),
    "reading facts": (("POST", "/facts/read", {"person": FACT["person"]}), [("purpose", 500, text)]),
    "a reason": (("PUT", "/switch", {"level": "NORMAL"}), [("reason", 4_000, text)]),
}


def send(desk, method, path, body=None, key=None):
    with capped():
        return desk.call("owner" if path == "/switch" else "bot", method, path, body, key or str(uuid4()))


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_is_taken_at_its_limit_and_refused_past_it(desk, name):
    (method, path, rest), fields = FIELDS[name]
    for field, limit, fill in fields:
        at, past = (send(desk, method, path, rest | {field: fill(size)}) for size in (limit, limit + 1))

        assert at.status_code < 500 and f"at most {limit}" not in at.text, field
        assert past.status_code == 400 and field in past.text and f"at most {limit}" in past.text


def test_what_is_outside_the_body_is_limited_too(desk):
    decision = desk.submit(RUN["action"], RUN["params"])
    refusals = {
        "100": send(desk, "GET", "/decisions?limit=101"),
        "60": send(desk, "GET", f"/decisions/{decision.id}?wait=61"),
        "255": send(desk, "POST", "/decisions", RUN, key=text(256)),
        "too many fields": send(desk, "GET", "/decisions?" + "a=1&" * 1_001),
    }

    for cause, reply in refusals.items():
        assert reply.status_code == 400 and cause in reply.json()["detail"]
    assert send(desk, "PUT", f"/actions/{text(101)}", TOOL).status_code == 404


def test_a_body_built_to_be_costly_is_refused_cheaply(desk):
    keys = json.dumps(RUN | {f"k{n}": 0 for n in range(60_000)}).encode()
    bodies = [
        (b" " * (MIB + 1), 413, "1 MiB"),
        (b" " * 30 * MIB, 413, "1 MiB"),
        (b"[" * MIB, 400, "32 deep"),
        (b'{"a":' * (MIB // 5), 400, "32 deep"),
        (b"[" * 33 + b"]" * 33, 400, "32 deep"),
        (b"9" * MIB, 400, "too many digits"),
        (b"[9007199254740992]", 400, "2^53"),
        (b"[" * 31 + b"1e999" + b",0" * (MIB // 2 - 50) + b"]" * 31, 400, "not finite"),
        (b"{" + b'"a":0,' * (MIB // 6 - 2) + b'"a":0}', 400, "twice"),
        (keys, 400, "k0"),
    ]

    for body, status, cause in bodies:
        reply = send(desk, "POST", "/decisions", body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), cause
        assert len(reply.content) < 4_000
    assert not Decision.objects.exists()


def doubling(levels):
    """Each level tries the next one twice."""
    twice = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": twice | {f"d{levels}": {}}, "properties": {"name": {"$ref": "#/$defs/d0"}}}


@pytest.mark.parametrize(
    "schema", [doubling(40), {"properties": {"name": {"pattern": "^(x+)+$"}}}], ids=["references", "pattern"]
)
def test_a_schema_that_would_take_for_ever_denies(desk, schema):
    assert send(desk, "PUT", "/actions/script.index", TOOL | {"params": {"type": "object"} | schema}).status_code < 300

    with capped(cpu_s=10):
        decision = desk.propose("script.index", {"name": text(5_000) + "!"})

    assert decision.state == "denied"


def test_a_target_and_a_path_can_be_only_so_large(desk):
    desk.apply(actions={"order.anywhere": REFUND | {"target": '"order"'}})
    desk.shop.orders[text(500)] = desk.shop.orders[desk.shop.add_order()]
    for action, size, cause in (("order.refund", 500, "500 characters"), ("order.anywhere", 8_000, "8,000 characters")):
        with capped():
            decision = desk.propose(action, {"order_id": text(size), "cents": 1})

        assert decision.state == "denied" and cause in " ".join(decision.reasons)


def test_a_group_can_be_only_so_large(desk):
    desk.add_replies()
    desk.apply(actions={"order.announce": ANNOUNCE})

    with capped():
        decision = desk.propose("order.announce", {"to": [f"order-{n}" for n in range(2_001)], "text": "Hello"})

    assert decision.state == "denied" and "2,000 recipients" in " ".join(decision.reasons)


def test_an_agent_has_only_so_many_drafts_and_versions(desk, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_DRAFTS", 1)
    monkeypatch.setattr(drafts, "MOST_VERSIONS", 2)
    versions = [send(desk, "PUT", "/actions/script.index", TOOL | {"title": title}) for title in "ABC"]
    another = send(desk, "PUT", "/actions/script.other", TOOL)

    assert [reply.status_code < 300 for reply in (*versions, another)] == [True, True, False, False]
    assert "2 versions" in versions[-1].text and "up to 1 drafts" in another.text
