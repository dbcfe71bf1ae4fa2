import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from receipts.canonical import canonical

texts = st.text(st.characters(codec="utf-8"))
scalars = (
    st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.floats(allow_nan=False, allow_infinity=False)
)
values = st.recursive(scalars | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=20)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(values)
@example({"\uffff": 1.0, "😀": -0.0, "\x7f\x00\u2028": [1e21, 1e-7, 1e16]})
@example({"\ud7ff": 1.0, "😀": "\b\f\x1f", "é": 0.000001})
@example({"whole": [1.0, 10.0, 2.05], "quoted": "1.0, 2.0] 3e5, -0,"})
@example([-0.0])
@example([1e-6, 1e-5, 1e15, 9007199254740992.0, 1e20])
def test_it_gives_the_same_bytes_as_the_reference(value):
    assert canonical(value) == rfc8785.dumps(value)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 2**53, -(2**53), "\ud800", b"bytes"])
def test_what_is_not_i_json_is_refused(value):
    with pytest.raises(ValueError):
        canonical({"value": value})
