import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisions.models import Decision
from inbox.display import money
from inbox.display.prose_diff import passages
from inbox.display.text import revealed
from inbox.display.values import Values
from policy.masks import Mask


@pytest.mark.parametrize(
    ("minor_units", "currency", "shown"),
    [
        (123_456, "USD", "$1,234.56"),
        (-5, "EUR", "-€0.05"),
        (500, "JPY", "¥500"),
        (1_500, "IQD", "IQD 1.500"),  # babel gives it no decimals
        (1_550, "RSD", "RSD 15.50"),
        (2**53 - 1, "USD", "$90,071,992,547,409.91"),
        (1_500, "ZZZ", "1,500 minor units of ZZZ"),
        (15, "XAU", "15 minor units of XAU"),
    ],
)
def test_money_follows_the_iso_exponent(minor_units, currency, shown):
    assert money.formatted(minor_units, currency).replace("\xa0", " ") == shown


@given(st.integers(-(2**53), 2**53), st.sampled_from(["USD", "JPY", "KWD", "CLF"]))
def test_an_amount_survives_being_shown_and_typed_back(minor_units, currency):
    assert money.parse(money.in_major_units(minor_units, currency), currency) == minor_units


def test_every_control_and_format_character_is_made_visible():
    unseen = [c for c in map(chr, range(sys.maxunicode + 1)) if unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp")]

    assert [character for character in unseen if revealed(character) == character] == ["\t", "\n"]
    assert revealed("Zoë שלום 日本\r\n" + "\u200b" * 9) == "Zoë שלום 日本\n⟨U+200B ×9⟩"


def difference(before, after, path="ticket.body"):
    [row] = Values(Decision(), None, Mask()).differences([{"path": path, "before": before, "after": after}])
    return row


def test_a_diff_of_long_texts_shows_the_part_that_differs():
    row = difference("a" * 5_000 + "$10" + "z" * 5_000, "a" * 5_000 + "$900" + "z" * 5_000)

    assert ("$10" in row.before, "$900" in row.after, len(row.after) < 200) == (True, True, True)


def test_a_change_of_type_alone_is_visible():
    row = difference(5, "5")

    assert (row.before, row.after) == ("5", '"5"')


def test_a_rule_that_now_matches_is_told_without_its_terms():
    row = difference(None, {"class": "PROPOSE_CONFIRM"}, "rules.big-refunds")

    assert (row.label, row.before, row.after) == ("Rule big-refunds", "Does not apply", "Applies")


@given(*[st.lists(st.sampled_from(["One.", "Two!", "Three?", "Four."]), max_size=12)] * 2)
def test_a_comparison_of_texts_leaves_out_nothing_of_either(old, new):
    found = passages(" ".join(old), "\n".join(new))

    sides = [" ".join(text for kind, text in found if kind != other).split() for other in ("added", "removed")]
    assert sides == ([[], []] if old == new else [old, new])
