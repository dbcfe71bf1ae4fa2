"""The forms that write, sign and revoke a standing authorization."""

from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.http import HttpRequest
from django.utils import timezone

from decisions import authorizing
from decisions.refusals import Refusal
from inbox.controls.conditions import Condition
from inbox.display import money
from inbox.forms import StorableText
from inbox.tenant_form import TenantForm, reason_field
from org.models import Person
from policy import store
from policy.actions import matches
from policy.definitions import Class
from policy.expressions import LONGEST_SOURCE, ExpressionError, expression
from policy.ijson import LARGEST_INTEGER
from policy.mistakes import BadFile
from policy.rulebook import Rulebook

USUAL_LIFE = timedelta(days=90)
PERIODS = {"PT1H": "Any hour", "P1D": "Any 24 hours", "P7D": "Any 7 days", "P30D": "Any 30 days"}


def _amount(label: str) -> StorableText:
    return StorableText(label=label, required=False, max_length=40, widget=forms.TextInput({"inputmode": "decimal"}))


def _coverable(book: Rulebook) -> list[tuple[str, str]]:
    """Names and titles, less the actions that a rule always blocks or keeps for a person."""
    barring = [rule for rule in book.ruleset.rules if rule.policy_class in (Class.HUMAN_ONLY, Class.DENY)]
    barred = [glob for rule in barring if not rule.when for glob in rule.actions]
    return [(name, each.definition.title) for name, each in sorted(book.actions.items()) if not matches(name, barred)]


class WriteForm(TenantForm):
    id = forms.RegexField(
        r"\A\w[\w.:-]*\Z",
        label="Name",
        max_length=100,
        strip=True,
        help_text="Receipts quote it. Such as small-refunds.",
        error_messages={"invalid": "Use letters, digits and hyphens, with no spaces."},
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
    )
    actions = forms.MultipleChoiceField(error_messages={"required": "Choose at least one action."})
    agent = forms.ChoiceField(required=False)
    most = _amount("Largest single amount")
    when = StorableText(
        label="Further condition",
        required=False,
        max_length=LONGEST_SOURCE,
        help_text='Optional, in CEL, such as world.order.status == "delivered". Amounts here are in minor units.',
        widget=forms.Textarea({"rows": 2, "spellcheck": "false", "autocapitalize": "none"}),
    )
    total = _amount("Total amount")
    count = forms.IntegerField(label="Number of actions", required=False, min_value=1, max_value=LARGEST_INTEGER)
    per = forms.ChoiceField(label="In", choices=list(PERIODS.items()))
    until = forms.DateField(
        label="Last day", input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )

    def __init__(self, request: HttpRequest, person: Person) -> None:
        self._book = book = store.current(person.tenant)
        self._today = timezone.localdate(timezone=ZoneInfo(book.timezone))
        prefilled = {"actions": request.GET.getlist("actions"), "agent": request.GET.get("agent")}
        super().__init__(request, person, prefilled | {"per": "P1D", "until": self._today + USUAL_LIFE})
        self.action_choices = _coverable(book)
        agents = [("", "Any agent"), *((name, name) for name in sorted(book.charters))]
        for name, choices in (("actions", self.action_choices), ("agent", agents)):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = choices
        self.fields["most"].help_text = f"Optional. In {book.currency}."
        self.fields["total"].help_text = f"In {book.currency}."

    def clean_id(self) -> str:
        if any(standing.id == self.cleaned_data["id"] for standing in self._book.standing):
            raise forms.ValidationError("There is already one of this name.")
        return self.cleaned_data["id"]

    def clean_most(self) -> int | None:
        return self._minor_units(self.cleaned_data["most"])

    def clean_total(self) -> int | None:
        return self._minor_units(self.cleaned_data["total"])

    def _minor_units(self, text: str) -> int | None:
        try:
            amount = money.parse(text, self._book.currency) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        if amount is not None and not 0 < amount <= LARGEST_INTEGER:
            raise forms.ValidationError("That amount is too large." if amount > 0 else "It must be more than zero.")
        return amount

    def clean_when(self) -> str:
        # Compiled alone, so that a stray bracket cannot reach out and undo the other limits.
        try:
            return self.cleaned_data["when"] and expression(self.cleaned_data["when"]).source
        except ExpressionError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_until(self) -> date:
        if self.cleaned_data["until"] < self._today:
            raise forms.ValidationError("That day has passed.")
        return self.cleaned_data["until"]

    def clean(self) -> None:
        given = dict(self.cleaned_data)
        if given.get("total", 0) is None and given.get("count", 0) is None:
            self.add_error("total", "Give a total amount, a number of actions, or both.")
        moneyless = [name for name in given.get("actions", ()) if not self._book.actions[name].declares_amount]
        for name in ("most", "total"):
            if moneyless and given.get(name):
                self.add_error(name, f"{moneyless[0]} has no amount, so an amount cannot limit it.")

    def save(self) -> bool:
        return self.submit(self._write)

    def _write(self, given: dict[str, Any]) -> None:
        entry = {name: given[name] for name in ("id", "actions", "total", "count", "per", "until")}
        entry["when"] = Condition(given["agent"], given["most"], given["when"]).source()
        try:
            authorizing.write(self.person, entry)
        except BadFile as bad:
            for (place, problem), line in zip(bad.mistakes, bad.lines, strict=True):
                if place[:1] != ("standing",):
                    raise Refusal(f"An admin must first correct the set-up: {line}") from None
                field = next((str(step) for step in place[2:3] if step in self.fields), None)
                self.add_error(field, problem[:1].upper() + problem[1:])


class SignForm(TenantForm):
    digest = forms.RegexField(r"\A[0-9a-f]{64}\Z", widget=forms.HiddenInput)


class RevokeForm(TenantForm):
    reason = reason_field()
