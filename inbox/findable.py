"""A search matches only what a list shows, or guessing a word at a time would spell out a masked detail."""

import re
from collections.abc import Callable

from django.db.models import Case, Expression, F, Func, IntegerField, Q, TextField, Value, When
from django.db.models.functions import Collate, Left, Length, Lower
from django.db.models.lookups import Contains, GreaterThanOrEqual, IRegex, LessThanOrEqual, Regex

from inbox.summaries import CUT_DETAIL_LENGTH, GIST_LENGTH, is_target_a_detail
from policy.rulebook import Rulebook
from policy.sensitive import CLUES_FOR_POSTGRES, SHAPES_FOR_POSTGRES

Test = Callable[[Expression], Q]


def shown(book: Rulebook, word: str, *, whole: bool = False) -> Q:
    """Whether `summaries.masked_row` has the word. Masking is slow, so it comes after a match of the bare text."""
    no_target = [name for name, action in book.actions.items() if is_target_a_detail(action)]
    no_gist = [name for name, action in book.actions.items() if action.definition.sensitive]
    read = GIST_LENGTH + CUT_DETAIL_LENGTH
    aim = Left("intent", read)
    kept = Case(When(GreaterThanOrEqual(Length(aim), read), -CUT_DETAIL_LENGTH), default=GIST_LENGTH)
    cut = Left(Left(without_details(aim), kept), GIST_LENGTH)
    # Most aims are shown whole, and counting their characters would take as long as the search.
    is_short = LessThanOrEqual(Func("intent", function="octet_length", output_field=IntegerField()), GIST_LENGTH)
    gist = Case(When(is_short, then=without_details(F("intent"))), default=cut, output_field=TextField())
    target = Case(When(action__in=no_target, then=Value("")), default="target", output_field=TextField())
    names = Func(Value("\n"), "action", "case", target, function="concat_ws", output_field=TextField())
    has = _having(word)
    has_shown = _having_whole(word) if whole else has
    return Q(has(aim), ~Q(action__in=no_gist), has_shown(gist)) | Q(has(names), has_shown(without_details(names)))


def without_details(text: Expression | F) -> Case:
    text = Collate(text, "C")  # where a word ends as RE2 would end it
    hidden = Func(text, Value(SHAPES_FOR_POSTGRES), Value(" "), Value("g"), function="regexp_replace")
    return Case(When(Regex(text, CLUES_FOR_POSTGRES), then=hidden), default=text, output_field=TextField())


def _having(word: str) -> Test:
    collation = "C" if word.isascii() else "default"  # folding case by Unicode's rules takes several times as long
    return lambda text: Q(Contains(Lower(Collate(text, collation)), word.lower()))


def _having_whole(word: str) -> Test:
    before = "(?<![[:alnum:]])" if word[0].isalnum() else ""
    after = "(?![[:alnum:]])" if word[-1].isalnum() else ""
    return lambda text: Q(IRegex(Collate(text, "default"), before + re.escape(word) + after))
