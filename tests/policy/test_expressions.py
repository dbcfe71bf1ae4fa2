from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.definitions import Rule
from policy.diff import diff
from policy.expressions import ExpressionError, expression, scope
from policy.paths import path_template
from policy.rules import Ruleset


@pytest.mark.parametrize("source", ["params.absent > 0", "params.text", "1 / params.zero == 1", "params.text > 1"])
def test_anything_but_true_or_false_raises(source):
    with pytest.raises(ExpressionError):
        expression(source).holds(scope(params={"text": "yes", "zero": 0}))


@pytest.mark.parametrize("source", ["1.0 / 0.0", "b'bytes'", "{1: 2}", "9007199254740992", "[duration('1h')]"])
def test_a_value_that_json_cannot_hold_raises(source):
    with pytest.raises(ExpressionError, match="JSON cannot hold"):
        expression(source).value(scope())


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.sampled_from(["", ".", "..", "a/../b?c#d"]))
def test_no_value_changes_the_shape_of_a_path(value):
    template, values = path_template("/orders/{params.id}/refunds?note={params.id}"), scope(params={"id": value})
    if value in ("", ".", ".."):
        with pytest.raises(ExpressionError, match="names no record"):
            template.render(values)
        return

    path, query = template.render(values).split("?")

    assert [unquote(part) for part in path.split("/")] == ["", "orders", value, "refunds"]
    assert [unquote(part) for part in query.split("=")] == ["note", value]


def test_braces_inside_a_placeholder_belong_to_its_expression():
    assert path_template('/é/{ {"a": "}"}["a"] }').render(scope()) == "/%C3%A9/%7D"


def test_a_diff_tells_true_from_one_and_null_from_absent():
    changes = diff({"a": 1, "b": None, "c": 1.0, "d": [1, 2]}, {"a": True, "c": 1, "d": [1, 3]})

    assert [change.path for change in changes] == [("a",), ("b",), ("d", "1")]


def test_may_change_covers_whole_steps_only():
    [change] = diff({"order": {"refunded_at": 1}}, {"order": {"refunded_at": 2}})

    covers = [change.is_under(path) for path in ("order", "*.refunded_at", "order.refunded", "order.refunded_at.x")]
    assert covers == [True, True, False, False]


@pytest.mark.parametrize("count", [1, 20, 45])
@pytest.mark.parametrize(
    "odd_one", ["true // a comment", "params.absent > 0", "params.n", "(" * 28 + "true" + ")" * 28]
)
def test_asking_rules_together_gives_what_asking_each_alone_does(count, odd_one):
    conditions = [odd_one, *(f"params.n % {n} == 0" for n in range(1, count))]
    rules = [
        Rule.model_validate({"id": f"r{n:02}", "actions": ["*"], "when": when, "class": "DENY", "reason": "No."})
        for n, when in enumerate(conditions)
    ]

    trace = Ruleset(rules).resolve("any", scope(params={"n": 420})).trace

    assert [each.matched for each in trace] == [True, *(420 % n == 0 for n in range(1, count))]
    assert [bool(each.error) for each in trace] == [odd_one.startswith("params"), *[False] * (count - 1)]
