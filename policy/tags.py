"""A tag that steers review is a control, and so is not an agent's to set."""

import re
from collections.abc import Iterator
from functools import lru_cache

from policy.describe import Description
from policy.expressions import STRING_LITERAL, ExpressionError, expression
from policy.facts import Ask
from policy.leaves import texts_in
from policy.rulebook import Rulebook

USUAL_TAG_PARAMS = ("tag", "tags", "label", "labels")
_WAIVER = re.compile(
    r"(^|_)((no|do_?not|don_?t|skip|bypass|waive|without)_?(human_?)?(review|approval|audit|gate)"
    r"|(review|approval)_?(waived|exempt|not_?(needed|required))|(auto|pre)_?approved?)($|_)"
)
_MACRO = re.compile(r"\.(all|exists|exists_one|filter|map)\s*\(")
_READS_TAGS = re.compile(r"world\b[\w.\[\]\"']*(tag|label)")


def tags_set(ask: Ask, described: Description) -> list[str] | None:
    """Those that it would add or remove. None if that can't be worked out."""
    definition = described.action.definition
    if described.action.is_read:
        return []
    try:
        named = expression(definition.tags).value(described.values) if definition.tags else None
    except ExpressionError:
        return None
    given = named if definition.tags else [ask.params.get(name) for name in USUAL_TAG_PARAMS]
    return [text for _, text in texts_in(given)]


def waives_review(tag: str) -> bool:
    return bool(_WAIVER.search(re.sub(r"[\W_]+", "_", tag).casefold()))


def steers_review(book: Rulebook, tags: list[str]) -> bool:
    """Whether a rule, a standing authorization or a requirement looks for one of them on a record."""
    sought = _sought(book.conditions)
    # Some providers split a tag at spaces or commas, and a condition may match a part of one.
    return bool(sought) and any(name in tag for tag in map(_bare, tags) for name in sought)


@lru_cache(maxsize=256)
def _sought(conditions: tuple[str | None, ...]) -> frozenset[str]:
    return frozenset(name for each in conditions if each for name in _literals_beside_tags(each) if name)


def _literals_beside_tags(condition: str) -> Iterator[str]:
    for clause in re.split(r"&&|\|\|", condition) if not _MACRO.search(condition) else [condition]:
        if _READS_TAGS.search(clause):
            yield from (_bare(literal) for literal in STRING_LITERAL.findall(clause))


def _bare(tag: str) -> str:
    return re.sub(r"[\W_]", "", tag).casefold()
