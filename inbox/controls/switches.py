"""The switch for the tenant and for each agent and connection, in plain words."""

from dataclasses import dataclass
from typing import Any

from django import forms

from decisions import switching
from decisions.refusals import Changed
from inbox.display.wording import Words
from inbox.forms import StorableText
from inbox.tenant_form import TenantForm, reason_field
from org.access import Permission, may
from org.models import Person, Tenant
from policy import store
from policy.controls import LEVELS
from policy.models import Switch

Level, Scope = Switch.Level, Switch.Scope

WORDS: dict[str, Words] = {
    Level.NORMAL: Words("Running", "success", "Rules and standing authorizations decide what needs a person."),
    Level.CONFIRM_ALL: Words("Asking about everything", "info", "Nothing runs without a person’s approval."),
    Level.SHADOW: Words(
        "In practice mode", "warning", "Nothing is sent. New requests are practice runs, and approved ones wait."
    ),
    Level.HALT: Words("Paused", "warning", "Nothing is sent and nothing is lost. Actions wait until it resumes."),
}


@dataclass(frozen=True)
class Position:
    scope: str
    name: str
    switch: Switch | None  # None at NORMAL

    @property
    def level(self) -> str:
        return self.switch.level if self.switch else Level.NORMAL

    @property
    def words(self) -> Words:
        return WORDS[self.level]

    @property
    def title(self) -> str:
        return self.name or "Sayso"

    @property
    def sentence(self) -> str:
        who = f"{self.scope.capitalize()} {self.name}" if self.name else self.title
        return f"{who} is {self.words.label.lower()}."


def raised(tenant: Tenant) -> list[Position]:
    """The tenant's first. Every page asks, and it costs a query only while there are some."""
    if not store.in_force(tenant).controls.switches:
        return []
    rows = Switch.objects.filter(tenant=tenant).select_related("by").order_by("name")
    return [Position(row.scope, row.name, row) for row in rows]


def positions(tenant: Tenant) -> dict[tuple[str, str], Position]:
    """One that was raised for an agent or connection that has since been dropped stays, so it can be lowered."""
    book = store.current(tenant)
    names = {Scope.TENANT: [""], Scope.AGENT: book.charters, Scope.CONNECTION: book.addresses}
    normal = [Position(scope, name, None) for scope in names for name in sorted(names[scope])]
    return {(each.scope, each.name): each for each in (*normal, *raised(tenant))}


def levels_open_to(person: Person, position: Position) -> list[str]:
    return LEVELS if may(person, Permission.LOOSEN) else LEVELS[LEVELS.index(position.level) :]


class SwitchForm(TenantForm):
    scope = forms.TypedChoiceField(choices=Scope.choices, coerce=Scope, widget=forms.HiddenInput)
    name = StorableText(required=False, max_length=100, widget=forms.HiddenInput)
    level = forms.TypedChoiceField(choices=Level.choices, coerce=Level, widget=forms.HiddenInput)
    seen = forms.ChoiceField(choices=Level.choices, widget=forms.HiddenInput)
    reason = reason_field()

    def save(self) -> bool:
        return self.submit(self._set)

    def _set(self, given: dict[str, Any]) -> None:
        now = positions(self.person.tenant).get((given["scope"], given["name"]))
        # What was a raise on an old page must not lift a colleague's pause.
        if now and now.level != given["seen"] and LEVELS.index(given["level"]) < LEVELS.index(now.level):
            raise Changed(f"This changed while you were reading, so it was left as it is. {now.sentence}")
        switching.set_switch(self.person, given["level"], given["scope"], given["name"], given["reason"])
