"""Chooses a form field for one param, and reads back what was typed into it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django import forms

from inbox.display import money
from inbox.display.values import is_scalar, plain

ABSENT: Any = object()
ONE_LINE_LENGTH = 60
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array"}


@dataclass(frozen=True)
class Control:
    widget: forms.Widget
    text: str  # the present value, as the widget shows it
    parse: Callable[[str], Any]  # raises ValueError
    hint: str = ""
    takes_blank: bool = False  # blank is a value of its type
    is_converted: bool = False  # typed in other units than the schema describes


def control_for(schema: dict[str, Any], value: Any, currency: str | None, *, required: bool) -> Control | None:
    """None for a value that no widget can hold without loss. `currency` is given if the value is money."""
    kind, is_blank = _type_of(schema, value), value is ABSENT or value is None
    if "const" in schema:
        return None
    if (choices := schema.get("enum") or ([True, False] if kind == "boolean" else None)) is not None:
        return _choice(choices, value, required=required)
    if kind == "string":
        text = "" if is_blank else value
        is_long = len(text) > ONE_LINE_LENGTH or re.search("[\r\n]", text) or schema.get("maxLength", 0) > 255
        return Control(_textarea(text) if is_long else forms.TextInput(), text, str, takes_blank=True)
    if kind == "integer" and currency and money.exponent(currency) is not None:
        text = "" if is_blank else money.in_major_units(value, currency)
        widget = forms.TextInput({"inputmode": "decimal"})
        return Control(widget, text, partial(money.parse, currency=currency), f"In {currency}.", is_converted=True)
    if kind in ("integer", "number"):
        return Control(forms.TextInput(), "" if is_blank else json.dumps(value), partial(_scalar, kind))
    return _lines(schema, [] if is_blank else value) if kind == "array" else None


def _type_of(schema: dict[str, Any], value: Any) -> str | None:
    declared = schema.get("type")
    if value is not ABSENT and value is not None:
        actual = _TYPES.get(type(value))
        return "number" if actual == "integer" and declared == "number" else actual
    kinds = [kind for kind in (declared if isinstance(declared, list) else [declared]) if kind != "null"]
    return kinds[0] if len(kinds) == 1 else None


def _choice(choices: list[Any], value: Any, *, required: bool) -> Control | None:
    if not all(map(is_scalar, choices)):
        return None
    by_text = {json.dumps(choice): choice for choice in choices}
    text = "" if value is ABSENT else json.dumps(value)
    options = [(key, plain(choice)) for key, choice in by_text.items()]
    if not required or text not in by_text:
        options.insert(0, ("", plain(None)))

    def parse(typed: str) -> Any:
        if typed not in by_text:
            raise ValueError("Choose one of the options.")
        return by_text[typed]

    return Control(forms.Select(choices=options), text if text in by_text else "", parse)


def _lines(schema: dict[str, Any], items: list[Any]) -> Control | None:
    item_schema = schema["items"] if isinstance(schema.get("items"), dict) else {}
    kinds = {_type_of(item_schema, item) for item in items or [ABSENT]}
    kind = "number" if kinds == {"integer", "number"} else kinds.pop() if len(kinds) == 1 else None
    lines = [item if isinstance(item, str) else json.dumps(item) for item in items]
    fits = None not in items and all(line.strip() and not re.search("[\r\n]", line) for line in lines)
    if kind not in ("string", "integer", "number", "boolean") or not fits:
        return None

    def parse(typed: str) -> list[Any]:
        return [_scalar(kind, line) for line in typed.split("\n") if line.strip()]

    text = "\n".join(lines)
    return Control(_textarea(text), text, parse, "One on each line.", takes_blank=True)


def _scalar(kind: str, text: str) -> Any:
    pattern, advice = {
        "string": (None, ""),
        "integer": (r"-?(0|[1-9][0-9]{0,15})", "Write a whole number."),
        "number": (r"-?(0|[1-9][0-9]{0,15})(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,3})?", "Write a number such as 1.5."),
        "boolean": ("true|false", "Write true or false."),
    }[kind]
    if pattern and not re.fullmatch(pattern, text.strip()):
        raise ValueError(advice)
    return json.loads(text.strip()) if pattern else text


def _textarea(text: str) -> forms.Textarea:
    return forms.Textarea({"rows": min(text.count("\n") + len(text) // ONE_LINE_LENGTH + 3, 16)})
