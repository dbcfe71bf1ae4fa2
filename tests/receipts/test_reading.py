import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from receipts.canonical import canonical
from receipts.chain import Personal
from receipts.models import Disclosure, Receipt
from receipts.reading import ERASED, is_intact, opened
from tests.receipts.chains import erase, sealed, triggers_off

json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.sampled_from(["$personal", "$$personal"]), inner),
    max_leaves=8,
)


@settings(deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(value=json_values)
def test_any_json_comes_back_and_is_intact(tenant, value):
    receipt = Receipt.objects.get(pk=sealed(tenant, {"plain": value, "personal": Personal(value)}).pk)

    body = opened(receipt)

    assert json.dumps(body["personal"]) == json.dumps(value)
    assert canonical(body["plain"]) == canonical(value)
    assert is_intact(receipt)


def test_a_personal_value_keeps_its_floats_and_key_order(tenant):
    receipt = sealed(tenant, {"value": Personal({"z": 5.0, "a": 1e16, "m": None}), "large": 1e16})

    body = opened(receipt)

    assert repr((body["value"], body["large"])) == "({'z': 5.0, 'a': 1e+16, 'm': None}, 1e+16)"


def test_a_body_that_imitates_a_marker_is_only_data(tenant):
    quoted = {"$personal": "0" * 64}

    receipt = sealed(tenant, {"quoted": quoted})

    assert opened(receipt)["quoted"] == quoted
    assert is_intact(receipt)


def test_an_erased_value_is_shown_as_erased_and_the_receipt_stays_intact(tenant):
    receipt = sealed(tenant)

    erase(receipt)

    assert opened(receipt)["params"] == ERASED
    assert is_intact(receipt)


def test_a_value_that_is_gone_with_no_erasure_is_damage(tenant, other_tenant):
    receipt = sealed(tenant)
    gone = receipt.disclosures.get()
    gone.delete()
    sealed(tenant, {"erased": [gone.hash]}, kind="note")
    sealed(tenant, {"erased": [], "quoted": gone.hash}, kind="erasure")
    sealed(other_tenant)
    sealed(other_tenant, {"erased": [gone.hash]}, kind="erasure")

    assert not is_intact(receipt)


@pytest.mark.parametrize(
    "damage",
    [
        lambda r: Receipt.objects.filter(seq=2).update(text=r.text.replace("rejected", "verified")),
        lambda r: Receipt.objects.filter(seq=2).update(text="[]"),
        lambda r: Receipt.objects.filter(seq=2).update(kind="other"),
        lambda r: Receipt.objects.filter(seq=1).update(hash="0" * 64),
        lambda r: Receipt.objects.filter(seq=1).delete(),
        lambda r: r.disclosures.update(value="Eve"),
        lambda r: Disclosure.objects.update(receipt=r),
    ],
    ids=["body", "shape", "kind", "predecessor", "no-predecessor", "value", "extra-value"],
)
def test_a_receipt_changed_in_the_database_is_not_intact(tenant, damage):
    sealed(tenant)
    receipt = sealed(tenant)
    assert is_intact(receipt)

    with triggers_off():
        damage(receipt)

    assert not is_intact(Receipt.objects.get(seq=2))


def test_reading_costs_the_same_however_many_values_there_are(tenant, django_assert_num_queries):
    sealed(tenant)
    receipt = sealed(tenant, {"values": [Personal(n) for n in range(50)]})
    erase(receipt)

    with django_assert_num_queries(1):
        opened(receipt)
    with django_assert_num_queries(3):
        is_intact(receipt)
