"""Turns one entry of the tenant file into a form, and back.

A field's name is its path in the entry, with `__` between the steps. That is also how a mistake finds its field.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from django import forms

from inbox.admin.forms import fields
from policy.mistakes import Mistake, Place
from policy.tenant_file.schema import TenantFile

Entry = dict[str, Any]


class PartForm(forms.Form):
    """An entry, or one row inside it."""

    use_required_attribute = False

    def __init__(self, data: Any = None, *, file: TenantFile, initial: Entry | None = None, **more: Any) -> None:
        super().__init__(data, **more)
        self.file, self.stored = file, initial
        self.fit_fields()
        self.initial = self.shown(initial or {})

    def fit_fields(self) -> None:
        """Gives each field what it must know of the tenant."""
        stored = self.before_showing(self.stored or {})
        for name, field in self.fields.items():
            if isinstance(field, fields.Money):
                field.currency = self.file.tenant.currency
                field.label = f"{field.label} ({field.currency})"
            elif isinstance(field, fields.Actions):
                field.titles = {name: action.title for name, action in self.file.actions.items()}
            elif isinstance(field, fields.Choice):
                offered = dict(_names_in(self.file, field.among) if field.among else field.widget.choices)
                # A value that is no longer on offer must not turn silently into another.
                if (own := _at(stored, name)) is not None:
                    offered.setdefault(own, own)
                field.offer(offered)

    @classmethod
    def offers_people(cls) -> bool:
        return any(isinstance(each, fields.Choice) and each.among == "people" for each in cls.base_fields.values())

    def shown(self, entry: Entry) -> dict[str, Any]:
        entry = self.before_showing(entry)
        values = {name: value for name in self.fields if (value := _at(entry, name)) is not None}
        return {
            name: field.show(value) if isinstance(field := self.fields[name], fields.Text) else value
            for name, value in values.items()
        }

    def entry(self) -> Entry:
        return self.before_saving(self.laid_over())

    def laid_over(self) -> Entry:
        """The stored entry with the fields laid over it, so that what has no field is kept."""
        entry = deepcopy(self.before_showing(self.stored or {}))
        for name in self.entry_fields():
            value = self.cleaned_data.get(name)
            if not self._is_same_list(name, value):
                _put(entry, name.split("__"), value)
        return entry

    def entry_fields(self) -> list[str]:
        return [name for name in self.fields if name != "DELETE"]

    def before_showing(self, entry: Entry) -> Entry:
        """For a form whose fields are not shaped as the file is. `before_saving` is the way back."""
        return entry

    def before_saving(self, entry: Entry) -> Entry:
        return entry

    def show_mistake(self, mistake: Mistake) -> None:
        """Its place is inside the entry."""
        paths = {name: tuple(name.split("__")) for name in self.entry_fields()}
        place = mistake.place
        name = next((name for name, path in paths.items() if place and _overlap(path, place)), None)
        within = place[len(paths[name]) :] if name else place
        is_located = not name or isinstance(self.fields[name], fields.Yaml)
        self.add_error(name, Mistake(within if is_located else (), mistake.problem).describe())

    def _is_same_list(self, name: str, value: Any) -> bool:
        """A form loses the order of checkboxes and the line breaks in an item. Neither may make a new version."""
        field, was = self.fields[name], self.initial.get(name)
        if isinstance(field, fields.Actions):
            return set(value or ()) == set(was or ())
        return isinstance(field, fields.Lines) and value == field.read(was or "")


def _overlap(one: Place, other: Place) -> bool:
    return all(mine == theirs for mine, theirs in zip(one, other, strict=False))


def _names_in(file: TenantFile, section: str) -> Iterator[tuple[str, str]]:
    if section == "people":
        yield from ((person.email, f"{person.name} ({person.email})") for person in file.people)
    elif section == "agents":
        yield from ((agent.name, agent.name) for agent in file.agents)
    else:
        yield from ((name, name) for name in sorted(getattr(file, section)))


def _at(entry: Any, name: str) -> Any:
    for step in name.split("__"):
        entry = entry.get(step) if isinstance(entry, dict) else None
    return entry


def _put(entry: Entry, path: Sequence[str], value: Any) -> None:
    """None removes it, and then any part that is left empty."""
    step, *rest = path
    if rest:
        _put(part := entry.get(step) or {}, rest, value)
        value = part or None
    if value is None:
        entry.pop(step, None)
    else:
        entry[step] = value
