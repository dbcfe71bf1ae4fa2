"""A search matches only what a list shows, or guessing a word at a time would spell out a masked detail."""

from django.db.models import Case, Expression, Func, Q, TextField, Value, When
from django.db.models.functions import Collate, Concat, Left, Length
from django.db.models.lookups import GreaterThanOrEqual, IContains

from inbox.summaries import CUT_DETAIL_LENGTH, GIST_LENGTH, is_target_a_detail
from policy.rulebook import Rulebook
from policy.sensitive import SHAPES_FOR_POSTGRES


def shown(book: Rulebook, word: str) -> Q:
    """`summaries.masked_row`, as a filter. It is slow, so it goes after a plain match that leaves few rows."""
    no_target = [name for name, action in book.actions.items() if is_target_a_detail(action)]
    no_gist = [name for name, action in book.actions.items() if action.definition.sensitive]
    read = GIST_LENGTH + CUT_DETAIL_LENGTH
    kept = Case(When(GreaterThanOrEqual(Length(Left("intent", read)), read), -CUT_DETAIL_LENGTH), default=GIST_LENGTH)
    gist = Left(Left(without_details(Left("intent", read)), kept), GIST_LENGTH)
    names = Concat("action", Value("\n"), "case", Value("\n"), _unless(no_target, "target"), output_field=TextField())
    texts = (without_details(names), _unless(no_gist, gist))
    return Q(*(IContains(Collate(text, "default"), word) for text in texts), _connector=Q.OR)


def without_details(text: Expression) -> Func:
    # In "C", a word ends where RE2 would end it.
    arguments = (Collate(text, "C"), Value(SHAPES_FOR_POSTGRES), Value(" "), Value("g"))
    return Func(*arguments, function="regexp_replace", output_field=TextField())


def _unless(actions: list[str], text: Expression | str) -> Case:
    return Case(When(action__in=actions, then=Value("")), default=text, output_field=TextField())
