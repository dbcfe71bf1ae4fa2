"""Path templates such as `/orders/{params.order_id}`. No value can change the shape of the path."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from policy.expressions import AT_WRITE, READING_BACK, STRING_LITERAL, Expression, ExpressionError, Scope, expression

LONGEST_PATH = 8_000
_STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")  # a value after it could finish the escape, as `2F`


@dataclass(frozen=True, slots=True)
class PathTemplate:
    source: str
    parts: tuple[str | Expression, ...]

    @property
    def expressions(self) -> list[Expression]:
        return [part for part in self.parts if isinstance(part, Expression)]

    def render(self, values: Scope) -> str:
        filled = [part if isinstance(part, str) else _encoded(part, values) for part in self.parts]
        outline = "".join(part if isinstance(part, str) else "{}" for part in self.parts)
        path = "".join(filled)
        for shape, segment in zip(_segments(outline), _segments(path), strict=True):
            if "{}" in shape and segment.replace("%2e", ".").replace("%2E", ".") in ("", ".", ".."):
                raise ExpressionError(f'a part of `{self.source}` would be "{segment}", which names no record')
        if len(path) > LONGEST_PATH:
            raise ExpressionError(f"`{self.source}` would be longer than {LONGEST_PATH:,} characters")
        return path


def _segments(path: str) -> list[str]:
    return path.partition("?")[0].split("/")


def _encoded(part: Expression, values: Scope) -> str:
    value = part.value(values)
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int):
        raise ExpressionError(f"`{part.source}` must give text or a whole number to stand in a path")
    return quote(str(value), safe="")


def _of_an_action(source: str) -> Expression:
    return expression(source, AT_WRITE)


def of_a_read_back(source: str) -> Expression:
    return expression(source, READING_BACK)


def split_connection(path: str) -> tuple[str | None, str]:
    """A read may name the connection that it is made on, as in `code:/pulls/4`."""
    found = re.match(r"([^/:{}]+):(?=/(?!/))", path)
    return (found[1], path[found.end() :]) if found else (None, path)


@lru_cache(maxsize=4_096)
def path_template(source: str, compiled: Callable[[str], Expression] = _of_an_action) -> PathTemplate:
    connection, rest = split_connection(source)
    if not rest.startswith("/"):
        raise ExpressionError('a path starts with "/"')
    parts: list[str | Expression] = [f"{connection}:"] if connection else []
    while rest:
        literal, brace, rest = rest.partition("{")
        if "}" in literal or "#" in literal:
            raise ExpressionError('"}" and "#" cannot stand in a path; write %7D or %23')
        parts.append(quote(_STRAY_PERCENT.sub("%25", literal), safe="/?&=%:@!$'()*+,;[]"))
        if brace:
            end = _closing_brace(rest)
            parts.append(compiled(rest[:end]))
            rest = rest[end + 1 :]
    return PathTemplate(source, tuple(parts))


def _closing_brace(text: str) -> int:
    depth = 1
    for place, character in enumerate(STRING_LITERAL.sub(lambda found: " " * len(found[0]), text)):
        depth += {"{": 1, "}": -1}.get(character, 0)
        if not depth:
            return place
    raise ExpressionError('a "{" is never closed')
