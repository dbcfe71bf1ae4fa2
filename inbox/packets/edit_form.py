"""A form made from an action's params schema. What the editor leaves alone comes back exactly as it was."""

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any
from urllib.parse import quote

from django import forms
from django.http import QueryDict

from decisions.models import Response
from decisions.responses import Answer
from inbox.display import money, schemas
from inbox.display.text import revealed
from inbox.display.values import Field, plain
from inbox.forms import DigestForm, StorableText
from inbox.packets.packet import Packet
from inbox.packets.param_fields import ABSENT, Control, control_for
from policy import ijson
from policy.masks import HIDDEN

MOST_CONTROLS = 200  # Django refuses a form of over 1,000 fields
MOST_KEPT_SHOWN = 300
DEEPEST_BLANK = 4  # a schema may hold itself, and be empty all the way down

Path = tuple[str | int, ...]  # a number is a place in a list


@dataclass(frozen=True)
class Slot:
    path: Path
    control: Control
    required: bool
    nullable: bool
    currency: str | None
    masked: str | None  # what stands for the value until it is revealed


class EditForm(DigestForm):
    corrects = forms.BooleanField(
        label="This corrects something that the agent assumed",
        help_text="Say what, above. The agent is told, and the case gets a new plan version.",
        required=False,
    )

    def __init__(self, packet: Packet, data: QueryDict | None = None, start: dict[str, Any] | None = None) -> None:
        """`start` has an alternative's params, to begin from in place of the request's."""
        super().__init__(data)
        assert packet.action
        self._packet, self._action = packet, packet.action
        self._slots: dict[str, Slot] = {}
        self._removals: dict[str, Path] = {}
        self._names: list[str] = []
        self.kept: list[Field] = []
        self.kept_unshown = 0
        self.needs_reveal = False
        self.params: dict[str, Any] = deepcopy(packet.decision.params if start is None else start)
        self._walk((), self.params, required=True)

    def param_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._names]

    def edit(self) -> Answer:
        return self.answer(Response.Kind.CORRECT if self.cleaned_data["corrects"] else Response.Kind.EDIT, self.params)

    def _walk(self, path: Path, value: Any, *, required: bool, has_parent: bool = True) -> None:
        schema = self._schema(path) | {"items": self._schema((*path, 0))}
        is_blank = value is ABSENT or value is None
        may_start = is_blank and len(path) <= DEEPEST_BLANK and self._has_room
        if "const" in schema:
            self._keep(path, value)
        elif isinstance(value, dict) or (may_start and "properties" in schema):
            given = {} if is_blank else value
            for name in schema.get("properties", {}) | given:
                is_needed = not is_blank and name in schema.get("required", ())
                self._walk((*path, name), given.get(name, ABSENT), required=is_needed, has_parent=not is_blank)
        elif control := control_for(schema, value, self._currency(path), required=required):
            self._add(path, control, value, required=required)
        elif isinstance(value, list) or (may_start and has_parent and schema["items"]):
            self._walk_list(path, [] if is_blank else value)
        else:
            self._keep(path, value)

    def _walk_list(self, path: Path, items: list[Any]) -> None:
        for place, item in enumerate(items):
            self._walk((*path, place), item, required=True)
            if self._has_room:
                box = forms.BooleanField(label=f"Remove {self._label((*path, place))}", required=False)
                self._removals[self._offer("remove", (*path, place), box)] = (*path, place)
        if len(items) < self._schema(path).get("maxItems", len(items) + 1):
            self._walk((*path, len(items)), ABSENT, required=False, has_parent=False)

    def _add(self, path: Path, control: Control, value: Any, *, required: bool) -> None:
        schema, currency, steps = self._schema(path), self._currency(path), _steps(path)
        hidden = value if currency or value is ABSENT else self._packet.unrevealed.value(value, steps)
        is_hidden = hidden != value and not self._packet.revealed_until
        # A mask can be kept or typed over, but not edited around.
        is_whole = isinstance(hidden, str) and re.fullmatch(rf"\S?{HIDDEN}\S*(\xa0#\d+)?", hidden)
        # A reveal may end while its text is being edited. A bound field shows only what was posted.
        was_offered = self._name("params", path) in self.data
        is_locked = is_hidden and (isinstance(control.widget, forms.Select) or not (is_whole or was_offered))
        self.needs_reveal |= is_locked
        if is_locked or not self._has_room:
            self._keep(path, value)
            return
        # "In cents" beside a field that takes dollars would invite a hundredfold amount.
        described = None if control.is_converted else schema.get("description")
        hints = [described, control.hint, None if required else "Optional."]
        if is_hidden and is_whole:
            hints.append("Hidden. Leave it to keep it, or replace all of it.")
        elif revealed(control.text) != control.text.replace("\r\n", "\n"):
            hints.append("It holds invisible characters, which the packet spells out.")
        field = StorableText(
            label=self._label(path),
            help_text=" ".join(filter(None, hints)),
            initial=hidden if is_hidden else control.text,
            widget=control.widget,
            required=False,
            strip=False,
        )
        nullable = schema.get("nullable") or "null" in schema.get("type", ())
        masked = hidden if hidden != value and is_whole else None
        self._slots[self._offer("params", path, field)] = Slot(path, control, required, nullable, currency, masked)

    def _offer(self, kind: str, path: Path, field: forms.Field) -> str:
        name = self._name(kind, path)
        self.fields[name] = field
        self._names.append(name)
        return name

    def _name(self, kind: str, path: Path) -> str:
        # A key may be a detail itself, and a field's name reaches the browser.
        return "/".join([kind, *(quote(self._packet.unrevealed.text(str(step)), safe="") for step in path)])

    def _keep(self, path: Path, value: Any) -> None:
        if value and isinstance(value, dict | list):
            for step, part in value.items() if isinstance(value, dict) else enumerate(value):
                self._keep((*path, step), part)
        elif value is not ABSENT and len(self.kept) >= MOST_KEPT_SHOWN:
            self.kept_unshown += 1
        elif value is not ABSENT:
            self.kept.append(Field(self._label(path), plain(self._packet.mask.value(value, _steps(path)))))

    @property
    def _has_room(self) -> bool:
        return len(self._names) < MOST_CONTROLS

    def _schema(self, path: Path) -> schemas.Schema:
        return schemas.at(self._action.definition.params, path)

    def _currency(self, path: Path) -> str | None:
        values = self._packet.values
        return values.currency if values.is_money(".".join(_steps(path))) else None

    def _label(self, path: Path) -> str:
        return self._shown(self._packet.values.param_label(_steps(path)[1:]))

    def _shown(self, text: str) -> str:
        return revealed(self._packet.mask.text(text))

    def clean(self) -> None:
        removed = [path for name, path in self._removals.items() if self.cleaned_data.get(name)]
        for name, slot in self._slots.items():
            # A field that the page didn't have is untouched, not emptied.
            is_posted = name in self.cleaned_data and name in self.data
            if is_posted and not any(slot.path[: len(path)] == path for path in removed):
                try:
                    self._take(slot, _one_newline(self.cleaned_data[name]))
                except ValueError as error:
                    self.add_error(name, str(error))
        for path in reversed(removed):
            _drop(self.params, path)
        if not self.errors:
            self._packet.mask.learn(self.params, ("params",))
            for message in self._action.param_errors(self.params):
                self._place(message, are_places_kept=not removed)

    def _take(self, slot: Slot, typed: str) -> None:
        if typed in (_one_newline(slot.control.text), slot.masked):
            return
        dots = HIDDEN[:1] if slot.masked else HIDDEN[:2]
        if typed.count(dots) > slot.control.text.count(dots):
            raise ValueError("The dots stand for a hidden detail, and cannot be saved. Type all of it, or reveal it.")
        if typed == "" and not slot.required:
            _drop(self.params, slot.path)
        elif typed == "" and not slot.control.takes_blank:
            if not slot.nullable:
                raise ValueError("This needs a value.")
            _put(self.params, slot.path, None)
        else:
            value = slot.control.parse(typed)
            try:
                ijson.check(value)
            except ijson.UnfitJSON:
                raise ValueError("That number is too large.") from None
            _put(self.params, slot.path, value)

    def _place(self, message: str, *, are_places_kept: bool) -> None:
        """Puts a schema error beside its field, in the units that the field uses."""
        where, _, problem = message.partition(": ")
        where = re.sub(r"\[(\d+)]", r".\1", where) if are_places_kept else where
        if lacking := re.fullmatch(r"'(.*)' is a required property\.", problem):
            where, problem = f"{where}.{lacking[1]}", "This needs a value."
        # An error about a whole object or list starts by quoting it.
        problem = re.sub(r"^[\[{].*[\]}] ", "It ", problem)
        for name, slot in self._slots.items():
            if ".".join(_steps(slot.path)) in (where, re.sub(r"\.\d+$", "", where)):
                if currency := slot.currency:
                    problem = re.sub(
                        r"(?<!\S)-?\d+(?=\.?(\s|$))", lambda n: money.formatted(int(n[0]), currency), problem
                    )
                self.add_error(name, self._shown(problem))
                return
        self.add_error(None, self._shown(f"{where}: {problem}"))


def _steps(path: Path) -> tuple[str, ...]:
    return ("params", *map(str, path))


def _put(holder: Any, path: Path, value: Any) -> None:
    """Makes whatever object or list is missing on the way."""
    step, *below = path
    if isinstance(holder, list) and step == len(holder):
        holder.append(None)
    if not below:
        holder[step] = value
        return
    if (holder.get(step) if isinstance(holder, dict) else holder[step]) is None:
        holder[step] = [] if isinstance(below[0], int) else {}
    _put(holder[step], tuple(below), value)


def _drop(holder: Any, path: Path) -> None:
    del reduce(getitem, path[:-1], holder)[path[-1]]


def _one_newline(text: str) -> str:
    """A browser posts every kind of line break as CRLF."""
    return re.sub("\r\n?", "\n", text)
