import html

import pytest
from django.utils.html import strip_tags

from inbox.admin.sentences import sentence
from policy.definitions import Rule
from policy.tenant_file import reading
from tests.support.tenant_file import tenant_file


def read(refund=None, **fields):
    document = tenant_file("acme", "http://127.0.0.1:1")
    document["actions"] = {"pay": document["actions"]["order.refund"] | {"title": "Pay"} | (refund or {})}
    rule = Rule.model_validate({"id": "r", "actions": ["pay"], "class": "DENY", "reason": "No."} | fields)
    marked = sentence(rule, reading.parse(document | {"rules": []})).replace("<code>", "`").replace("</code>", "`")
    return html.unescape(strip_tags(marked))


@pytest.mark.parametrize(
    ("when", "words"),
    [
        ("amount > 2000000", "the amount is over $20,000.00"),
        ("params.cents <= 5", "the amount is at most $0.05"),
        ("params.order_id != 'a && b'", "the order ID is not “a && b”"),
        ('world.order.status == "lost" || agent == "bot"', "the order’s status is “lost” or the agent is “bot”"),
        ("amount > 100 && (agent == 'a' || amount < 9)", "the amount is over $1.00 and `(agent == 'a' || amount < 9)`"),
        ("amount > 1 && amount < 5 || amount == 9", "`amount > 1 && amount < 5 || amount == 9`"),
        ("amount > 1 && true ? false : true", "`amount > 1 && true ? false : true`"),
        ("true // && amount > 1", "`true // && amount > 1`"),
        ("!(amount > 1 && amount < 5)", "`!(amount > 1 && amount < 5)`"),
    ],
)
def test_a_simple_condition_is_worded_and_the_rest_is_quoted(when, words):
    assert read(when=when) == f"Pay is blocked when {words}."


def test_an_amount_whose_currency_varies_is_not_shown_in_the_tenants():
    assert (
        read({"currency": '"JPY"'}, when="amount > 5000") == "Pay is blocked when the amount is over 5,000 minor units."
    )


def test_obligations_follow_the_outcome():
    fields = {"class": None, "actions": ["p*"], "quorum": 2, "window": "PT1H", "limit": {"count": 1, "per": "P1D"}}

    assert read(**fields) == (
        "Any action matching `p*` needs 2 approvals. It leaves 1 hour to undo it and runs at most once in 1 day."
    )
