"""A form made from an action's params schema. What the editor leaves alone comes back exactly as it was."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django import forms
from django.http import QueryDict

from inbox.display import money
from inbox.display.text import revealed
from inbox.display.values import Field, Path, plain
from inbox.forms import DigestForm, StorableText
from inbox.packets.packet import Packet
from inbox.packets.param_fields import ABSENT, Control, control_for
from policy import ijson

MOST_CONTROLS = 200  # Django refuses a form of over 1,000 fields


@dataclass(frozen=True)
class Slot:
    path: Path
    control: Control
    required: bool
    nullable: bool
    currency: str | None


class EditForm(DigestForm):
    def __init__(self, packet: Packet, data: QueryDict | None = None) -> None:
        super().__init__(data)
        assert packet.action
        self._packet, self._action = packet, packet.action
        self._slots: dict[str, Slot] = {}
        self.kept: list[Field] = []
        self.params: dict[str, Any] = deepcopy(packet.decision.params)
        for path, schema, value, required in _walk(self._action.definition.params, self.params, ()):
            self._add(path, schema, value, required=required)

    def param_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._slots]

    def _add(self, path: Path, schema: dict[str, Any], value: Any, *, required: bool) -> None:
        values = self._packet.values
        currency = values.currency if values.is_money(".".join(("params", *path))) else None
        control = control_for(schema, value, currency, required=required)
        label = revealed(values.param_label(path))
        if control is None or len(self._slots) >= MOST_CONTROLS:
            if value is not ABSENT:
                self.kept.append(Field(label, plain(value)))
            return
        hints = [schema.get("description"), control.hint, None if required else "Optional."]
        if revealed(control.text) != control.text.replace("\r\n", "\n"):
            hints.append("It holds invisible characters, which the packet spells out.")
        name = "/".join(["params", *(quote(step, safe="") for step in path)])
        self._slots[name] = Slot(path, control, required, "null" in schema.get("type", ()), currency)
        self.fields[name] = StorableText(
            label=label,
            help_text=" ".join(filter(None, hints)),
            initial=control.text,
            widget=control.widget,
            required=False,
            strip=False,
        )

    def clean(self) -> None:
        for name, slot in self._slots.items():
            # A field that the page didn't have is untouched, not emptied.
            if name in self.cleaned_data and name in self.data:
                try:
                    self._take(slot, _one_newline(self.cleaned_data[name]))
                except ValueError as error:
                    self.add_error(name, str(error))
        if not self.errors:
            for message in self._action.param_errors(self.params):
                self._place(message)

    def _take(self, slot: Slot, typed: str) -> None:
        if typed == _one_newline(slot.control.text):
            return
        parent = self.params
        for step in slot.path[:-1]:
            parent = parent[step]
        if typed == "" and not slot.required:
            parent.pop(slot.path[-1], None)
        elif typed == "" and not slot.control.takes_blank:
            if not slot.nullable:
                raise ValueError("This needs a value.")
            parent[slot.path[-1]] = None
        else:
            parent[slot.path[-1]] = value = slot.control.parse(typed)
            try:
                ijson.check(value)
            except ijson.UnfitJSON:
                raise ValueError("That number is too large.") from None

    def _place(self, message: str) -> None:
        """Puts a schema error beside its field, in the units that the field uses."""
        where, _, problem = message.partition(": ")
        for name, slot in self._slots.items():
            if re.sub(r"\[\d+]$", "", where) == ".".join(("params", *slot.path)):
                if currency := slot.currency:
                    problem = re.sub(
                        r"(?<!\S)-?\d+(?=\.?(\s|$))", lambda n: money.formatted(int(n[0]), currency), problem
                    )
                self.add_error(name, revealed(problem))
                return
        self.add_error(None, revealed(message))


def _walk(schema: dict[str, Any], values: dict[str, Any], path: Path) -> Iterator[tuple[Path, dict, Any, bool]]:
    properties = schema.get("properties", {})
    for name in properties | values:
        own = properties[name] if isinstance(properties.get(name), dict) else {}
        value = values.get(name, ABSENT)
        if isinstance(value, dict) and "properties" in own:
            yield from _walk(own, value, (*path, name))
        else:
            yield (*path, name), own, value, name in schema.get("required", ())


def _one_newline(text: str) -> str:
    """A browser posts every kind of line break as CRLF."""
    return re.sub("\r\n?", "\n", text)
