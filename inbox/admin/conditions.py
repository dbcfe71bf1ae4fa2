"""A CEL condition in words. Whatever is not plainly a comparison is quoted, never guessed at."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from inbox.display import money
from inbox.display.text import humanized, revealed
from policy.definitions import ActionDefinition
from policy.expressions import STRING_LITERAL

RELATIONS = {"==": "is", "!=": "is not", ">": "is over", ">=": "is at least", "<": "is under", "<=": "is at most"}
JOINTS = {"&&": " and ", "||": " or "}
_COMPARISON = re.compile(
    r"(amount|agent|params(?:\.\w+)+|world(?:\.\w+){2,})\s*(==|!=|>=|<=|>|<)\s*"
    r"""(-?\d{1,18}(?:\.\d+)?|true|false|"[^"\\]+"|'[^'\\]+')""",
    re.ASCII,
)


def in_words(source: str, actions: Sequence[ActionDefinition], currency: str) -> SafeString:
    clauses, joint = _split(source)
    return mark_safe(joint.join(_clause(clause.strip(), actions, currency) for clause in clauses))


def quoted(source: str) -> SafeString:
    return format_html("<code>{}</code>", revealed(source))


def _split(source: str) -> tuple[list[str], str]:
    """Only where one kind of joint is all that binds the parts, so that no precedence is lost."""
    bare = STRING_LITERAL.sub(lambda literal: "\0" * len(literal[0]), source)
    # Comments, raw strings and triple quotes could hide a joint, or fake one.
    if "//" in bare or "?" in bare or re.search(r"""\w\0|['"]""", bare) or re.search("'''|\"\"\"", source):
        return [source], ""
    depth, cuts = 0, []
    for found in re.finditer(r"[(\[{]|[)\]}]|&&|\|\|", bare):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0] in JOINTS and not depth:
            cuts.append(found)
    if len({cut[0] for cut in cuts}) != 1:
        return [source], ""
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(source)]
    return [source[start:end] for start, end in zip(starts, ends, strict=True)], JOINTS[cuts[0][0]]


def _clause(source: str, actions: Sequence[ActionDefinition], currency: str) -> SafeString:
    found = _COMPARISON.fullmatch(source)
    if not found:
        return quoted(source)
    path, relation, literal = found.groups()
    if literal[0] in "\"'":
        value = f"“{revealed(literal[1:-1])}”"
    elif not literal.lstrip("-").isdigit():
        value = literal
    elif not any(_is_money(path, action) for action in actions):
        value = f"{int(literal):,}"
    elif all(_is_money(path, action) and not action.currency for action in actions):
        value = money.formatted(int(literal), currency)
    else:
        value = f"{int(literal):,} minor units"
    is_amount = bool(actions) and all(action.amount == path for action in actions)
    return format_html("{} {} {}", _subject("amount" if is_amount else path), RELATIONS[relation], value)


def _is_money(path: str, action: ActionDefinition) -> bool:
    listed = (fnmatchcase(path.removeprefix("world."), glob.removeprefix("world.")) for glob in action.money)
    return path in ("amount", action.amount) or any(listed)


def _subject(path: str) -> str:
    root, *steps = path.split(".")
    words = [_lower(humanized(step)) for step in steps]
    if root == "world":
        return f"the {words[0]}’s {' '.join(words[1:])}"
    return f"the {' '.join(words) or root}"


def _lower(phrase: str) -> str:
    return phrase if phrase[:2].isupper() else phrase[:1].lower() + phrase[1:]
