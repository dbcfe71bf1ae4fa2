import re

import orjson
import pytest

from decisions.erasure.whom import Whom

ZOE = Whom(["zoe@shop.test", "+14155550134", "order:104"], ["Zoë O’Neil", "山田太郎"], "erased-1")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Write to\nZoe@Shop.test.", "Write to\nerased-1@erased.invalid."),
        ("/people%2Fzoe%40shop.test/facts", "/people%2Ferased-1@erased.invalid/facts"),
        ("Call +1 (415) 555-0134!", "Call erased-1!"),
        ("See order:104, from Zoë O’Neil", "See erased-1, from (erased)"),
        ("これは山田太郎さんです", "これは(erased)さんです"),
    ],
)
def test_they_are_struck_out_however_they_are_written(text, left):
    assert ZOE.strike(text) == left
    assert re.search(ZOE.sieve, orjson.dumps(text).decode(), re.IGNORECASE)


@pytest.mark.parametrize(
    "text", ["chloe.zoe@shop.test", "azoe@shop.test", "zoe@shop.test.uk", "order:1042", "+141555501345", "Zoë O’Neill"]
)
def test_someone_similar_is_left_alone(text):
    assert not ZOE.is_in(text)


def test_a_record_is_theirs_unless_they_only_handle_it_or_are_one_of_several():
    assert ZOE.owns({"to": ["Zoë <zoe@shop.test>"]})
    assert not ZOE.owns({"assignee": {"email": "zoe@shop.test"}, "note": "Ask zoe@shop.test"})
    staff = [{"email": "zoe@shop.test", "pay": 9}, {"email": "al@shop.test", "manager_email": "zoe@shop.test"}]
    assert not ZOE.owns(staff)
    assert ZOE.strike(staff, entries=True) == [{}, {"email": "al@shop.test", "manager_email": ZOE.alias}]
