"""CEL, held to one rule: an expression gives a JSON value of the kind asked for, or raises."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from math import isfinite
from typing import Any, TypeAlias

from cel_expr_python import cel
from cel_expr_python.ext.ext_strings import ExtStrings

from policy.ijson import LARGEST_INTEGER

LONGEST_SOURCE = 4_000
CONDITIONS_PER_PROGRAM = 20

_RECORD = cel.Type.Map(cel.Type.STRING, cel.Type.DYN)
TYPES = {
    "params": _RECORD,
    "amount": cel.Type.INT,
    "agent": cel.Type.STRING,
    "now": cel.Type.TIMESTAMP,
    "key": cel.Type.STRING,
    "world": _RECORD,
    "before": _RECORD,
    "after": _RECORD,
    "result": cel.Type.DYN,
    "recipient": cel.Type.STRING,
    "missed": cel.Type.List(cel.Type.STRING),
}

# The names that an expression may use, by the moment at which it runs.
BEFORE_WRITE = ("params", "amount", "agent", "now", "world")
AT_WRITE = (*BEFORE_WRITE, "key")
AFTER_WRITE = ("params", "amount", "agent", "now", "key", "before", "after", "result")
READING_BACK = (*AT_WRITE, "result")
ANY_NAME = (*AT_WRITE, "before", "after", "result")
FOR_RECIPIENT = (*BEFORE_WRITE, "recipient")
FOR_CORRECTION = (*READING_BACK, "recipient", "missed")

STRING_LITERAL = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")

Scope: TypeAlias = cel.Activation


class ExpressionError(Exception):
    pass


def environment(types: Mapping[str, cel.Type]) -> cel.Env:
    return cel.NewEnv(variables=types, extensions=[ExtStrings()])


@lru_cache
def _environment_of(names: tuple[str, ...]) -> cel.Env:
    return environment({name: TYPES[name] for name in names})


_EVERYTHING = _environment_of(tuple(TYPES))


def scope(**values: Any) -> Scope:
    return _EVERYTHING.Activation(values)


def compile_in(env: cel.Env, source: str) -> cel.Expression:
    if len(source) > LONGEST_SOURCE:
        raise ExpressionError(f"an expression may have at most {LONGEST_SOURCE:,} characters")
    try:
        return env.compile(source)
    except RuntimeError as error:
        raise ExpressionError(_plainly(str(error))) from None


def _plainly(message: str) -> str:
    line = message.partition("\n")[0].removesuffix(" [INVALID_ARGUMENT]").replace(" (in container '')", "")
    line = re.sub(r"^[A-Z_]+: (ERROR: )?", "", line)
    return re.sub(r"^<input>:\d+:(\d+): (.*)", r"\2 (column \1)", line)


@dataclass(frozen=True, slots=True)
class Expression:
    source: str
    program: cel.Expression

    def holds(self, values: Scope) -> bool:
        return self.value(values, bool)

    def value(self, values: Scope, kind: type | None = None) -> Any:
        try:
            result = self.program.eval(values)
            value = result.plain_value()
            # A CEL error is returned, not raised, and its value is a truthy string.
            if type(value) not in (bool, int) and result.type() == cel.Type.ERROR:
                raise ExpressionError(f"`{self.source}` failed: {_plainly(result.value())}")
        except (RuntimeError, TypeError, ValueError) as error:
            raise ExpressionError(f"`{self.source}` failed: {_plainly(str(error))}") from None
        if kind and type(value) is not kind:
            raise ExpressionError(f"`{self.source}` did not give {KIND_NAMES[kind]}")
        return value if kind is bool else self._as_json(value)

    def _as_json(self, value: Any) -> Any:
        match value:
            case None | bool() | str():
                return value
            case int() if abs(value) <= LARGEST_INTEGER:
                return value
            case float() if isfinite(value):
                return value
            case datetime():
                return value.isoformat()
            case list():
                return [self._as_json(item) for item in value]
            # CEL's maps have no order. Sorting makes what is shown, hashed and sent the same each time.
            case dict() if all(isinstance(key, str) for key in value):
                return {key: self._as_json(value[key]) for key in sorted(value)}
        raise ExpressionError(f"`{self.source}` gave a value that JSON cannot hold")


KIND_NAMES = {bool: "true or false", int: "a whole number", str: "text", dict: "an object", list: "a list"}


@lru_cache(maxsize=8_192)
def expression(source: str, names: tuple[str, ...] = BEFORE_WRITE) -> Expression:
    """Compiles `source`, which may use only `names`."""
    compile_in(_environment_of(names), source)
    return Expression(source, compile_in(_EVERYTHING, source))


def truth_bits(sources: Sequence[str]) -> Callable[[Scope], int | None]:
    """Many conditions as few programs. Bit n says whether the nth holds; None says that one of them failed."""
    programs = []
    for start in range(0, len(sources), CONDITIONS_PER_PROGRAM):
        part = sources[start : start + CONDITIONS_PER_PROGRAM]
        # The line break ends a comment.
        terms = (f"(({source}\n) ? {1 << place} : 0)" for place, source in enumerate(part))
        try:
            programs.append((start, _EVERYTHING.compile(" + ".join(terms))))
        except RuntimeError:  # together they pass the parser's limit on depth
            return lambda values: None

    def ask(values: Scope) -> int | None:
        bits = 0
        for start, program in programs:
            try:
                answer = program.eval(values).value()
            except (RuntimeError, TypeError, ValueError):
                return None
            if type(answer) is not int:  # the value of an error is its message
                return None
            bits |= answer << start
        return bits

    return ask
