"""Reading a tenant file. Every mistake names its place."""

import json
from pathlib import Path

import pytest

from policy.mistakes import BadFile
from policy.tenant_file import reading
from policy.tenant_file.checks import cautions_for
from tests.support.tenant_file import tenant_file

EXAMPLE = Path(__file__).parents[2] / "docs/examples/tenant.yaml"
ENVIRONMENT = {"SHOP_TOKEN": "s3cret-value"}
REFUND = ("actions", "order.refund")
GONE = object()


def changed(*path, to):
    file = node = json.loads(json.dumps(tenant_file("acme", "https://shop.test")))
    for step in path[:-1]:
        node = node[step]
    if to is GONE:
        del node[path[-1]]
    else:
        node[path[-1]] = to
    return file


def read_text(tmp_path, text, name="tenant.yaml", environment=ENVIRONMENT):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return reading.read(path, environment)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("rules", 0, "when"), "amount >", "rules[0] (ceiling).when: Syntax error"),
        (("rules", 0, "when"), "amuont > 1", "undeclared reference to 'amuont'"),
        (("rules", 0, "when"), "amount", "it must give true or false"),
        (("rules", 0, "when"), "params.cents", "it must give true or false"),
        (("rules", 0, "when"), "params.cent > 1", 'there is no param "cent"; did you mean "cents"?'),
        (("rules", 0, "when"), 'params["cent"] > 1', 'there is no param "cent"'),
        (("rules", 0, "when"), 'params.cents > "1"', "no matching overload"),
        (("rules", 0, "when"), "world.ordr.total > 1", 'there is no read "ordr"'),
        (("rules", 0, "when"), 'params.order_id.matches("(")', "invalid regular expression"),
        (("rules", 0, "actions"), ["order.refnud"], "rules[0] (ceiling).actions[0]: there is no action"),
        (("rules", 0, "class"), "ALLOW", "rules[0] (ceiling).class: Input should be 'AUTONOMOUS'"),
        (("tenant", "slug"), "Acme", 'tenant.slug: "Acme" must be made of lower-case letters'),
        (("tenant", "timezone"), "Mars/Olympus", "tenant.timezone"),
        (("tenant", "currency"), "DOLLARS", "tenant.currency"),
        (("tenant", "quorum_limit"), 10.5, "tenant.quorum_limit: must be a whole number"),
        (("people", 0, "roles"), ["admin"], "people: at least one person needs the role `owner`"),
        (("people", 1, "email"), "OWNER@acme.test", "people[0] already has this email"),
        (("people", 3, "manager"), "employee@acme.test", "managers go round in a circle"),
        (("people", 3, "manager"), "nobody@acme.test", "people[3] (lead@acme.test).manager: there is no person"),
        (("gates", "desk", "expiry"), 60, "gates.desk.expiry"),
        (("gates", "desk", "expiry"), "PT0S", "must be longer than zero"),
        (("gates", "desk", "seperation"), True, "gates.desk.seperation: there is no such setting"),
        (("connections", "shop", "kind"), "ftp", "connections.shop: A connection's kind"),
        (("connections", "shop", "timeout"), "soon", "connections.shop.timeout"),
        ((*REFUND, "compensator"), GONE, "actions.order.refund.compensator: this is required"),
        ((*REFUND, "compensator"), "none", "write `irreversible`"),
        ((*REFUND, "connection"), "shopp", 'there is no connection "shopp"'),
        ((*REFUND, "gate"), "dsk", 'there is no gate "dsk"'),
        ((*REFUND, "write"), GONE, "needs a `write`"),
        ((*REFUND, "amount"), "params.order_id", "actions.order.refund.amount: it must give a whole number"),
        ((*REFUND, "params"), {"type": "thing"}, "not valid JSON Schema"),
        ((*REFUND, "params"), {"$ref": "https://schemas.test/a.json"}, "must point inside this schema"),
        ((*REFUND, "params"), {"properties": {"a": {"pattern": "(?=x)"}}}, "must be RE2"),
        ((*REFUND, "params"), {"patternProperties": {"a": {}}}, "in place of `patternProperties`"),
        ((*REFUND, "fresh_for"), "PT1S", "actions.order.refund.fresh_for"),
        ((*REFUND, "reads"), {"user": "/u/{world.order.user}", "order": "/o"}, 'reads.user: there is no read "order"'),
        ((*REFUND, "write", "path"), "/orders/{params.order_id", "is never closed"),
        ((*REFUND, "write", "path"), "https://elsewhere.test/", 'a path starts with "/"'),
        ((*REFUND, "expect"), ["world.order.refunded > 0"], "expect[0]: undeclared reference to 'world"),
        ((*REFUND, "may_change"), ["refunded"], 'may_change[0]: there is no read "refunded"'),
        ((*REFUND, "lookup"), {"path": "/refunds/{params.order_id}"}, "must use `{key}`"),
        (("actions", "order.tag", "compensator", "action"), "script.run", "needs a `connection`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_at_its_place(path, value, message):
    with pytest.raises(BadFile) as refusal:
        reading.parse(changed(*path, to=value))

    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "when", ["has(params.cents) && params.cents > 1", "params.size() > 1", '"params.nope" in params', True]
)
def test_a_sound_condition_is_accepted(when):
    assert reading.parse(changed("rules", 0, "when", to=when)).rules[0].when


def test_the_manuals_example_is_valid_and_its_secret_stays_out_of_sight():
    file = reading.read(EXAMPLE, ENVIRONMENT)

    assert file.connections["shop"].headers["Authorization"].get_secret_value() == "Bearer s3cret-value"
    assert "s3cret" not in json.dumps(file.outline()) + repr(file)
    assert list(cautions_for(file)) == []


def test_a_file_means_the_same_however_it_was_saved(tmp_path):
    text = EXAMPLE.read_text()
    untidy = "\ufeff---\n" + text.replace("class: DENY", "class: deny").replace("EUR", "eur") + "standing:\n"
    untidy = untidy.replace("[owner, admin]", "[Admin, Owner]").replace("email: owner@", "email: Owner@")

    assert read_text(tmp_path, untidy.replace("\n", "\r\n")).outline() == read_text(tmp_path, text).outline()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("tenant: [", "line 1"),
        ("tenant: {}\ntenant: {token: s3cret}", 'line 2, column 1: found duplicate key "tenant"'),
        ("tenant: !!python/object/apply:os.getcwd []", "line 1"),
        ("tenant: {1: 2}", "tenant: a key is not text"),
        ("tenant: &loop [*loop]", "nested more than 32 deep"),
        ("tenant: " + "[" * 2_000 + "]" * 2_000, "nested more than 32 deep"),
        ("tenant: {name: é}".encode("latin-1"), "not UTF-8"),
        ("connections: {shop: {headers: {A: '${MISSING}'}}}", "connections.shop.headers.A: the environment variable"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_says_why_and_quotes_no_secret(tmp_path, text, message):
    with pytest.raises(BadFile) as refusal:
        read_text(tmp_path, text)

    assert message in str(refusal.value)
    assert "s3cret" not in str(refusal.value)


def test_the_environment_never_reaches_what_reviewers_and_receipts_show(tmp_path):
    text = EXAMPLE.read_text().replace("Finance makes", "${SHOP_TOKEN} makes")

    assert read_text(tmp_path, text).rules[0].reason.startswith("${SHOP_TOKEN}")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"class": None}, ".class: a rule needs a `class`, or an obligation"),
        ({"route": "dsk"}, '.route: there is no gate "dsk"'),
        ({"on_expiry": "approve"}, ".on_expiry: Input should be 'escalate' or 'expire'"),
        ({"quiet_hours": {"from": "9pm", "until": "8:00"}}, ".quiet_hours.from: write the time on the 24-hour clock"),
        ({"limit": {"count": 1, "per": "P1D", "each": "params.oder_id"}}, '.limit.each: there is no param "oder_id"'),
        ({"examples": [{"action": "order.refund", "params": {"cents": 5}, "matches": True}]}, ".examples[0]: the rule"),
        ({"examples": [{"action": "order.refund", "matches": False}]}, ".examples[0]: `params.cents` failed"),
    ],
)
def test_a_mistake_in_a_rules_obligations_or_examples_is_named(rule, message):
    file = changed("standing", to=[])
    file["rules"][0] |= rule

    with pytest.raises(BadFile) as refusal:
        reading.parse(file)

    assert f"rules[0] (ceiling){message}" in str(refusal.value)
