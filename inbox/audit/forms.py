"""What the audit pages take."""

from datetime import timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from connectors.models import Connection
from inbox.forms import StorableText
from inbox.tenant_form import TenantForm
from org.models import Person
from receipts import spans

LARGEST_UPLOAD, LARGEST_UNPACKED = 50 * 10**6, 250 * 10**6
INTERVALS = {300: "Every 5 minutes", 3_600: "Every hour", 86_400: "Every day"}


def _day(label: str) -> forms.DateField:
    limits = [MinValueValidator(spans.FIRST_DAY), MaxValueValidator(spans.LAST_DAY)]
    return forms.DateField(label=label, required=False, validators=limits, widget=forms.DateInput({"type": "date"}))


def _kept() -> StorableText:
    return StorableText(
        label="A checkpoint kept elsewhere",
        help_text="Optional. Paste the mail, the webhook’s body or the file. Only this exposes a rewritten history.",
        required=False,
        max_length=60_000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
    )


class Period(forms.Form):
    first = _day("From")
    last = _day("To")

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", "This is before the first day.")

    @property
    def period(self) -> Q:
        given = self.cleaned_data
        return spans.sealed_between(given["first"], given["last"], timezone.get_current_timezone())


class ExportForm(TenantForm, Period):
    through = forms.IntegerField(
        label="Or through receipt",
        help_text="The number of a checkpoint that you kept.",
        required=False,
        min_value=1,
    )


class CheckForm(TenantForm):
    kept = _kept()


class UploadForm(forms.Form):
    export = forms.FileField(
        label="The export",
        help_text=f"A zip file of up to {LARGEST_UPLOAD // 10**6} MB.",
        widget=forms.FileInput({"accept": ".zip"}),
    )
    kept = _kept()

    def clean_export(self) -> Any:
        if self.cleaned_data["export"].size > LARGEST_UPLOAD:
            raise forms.ValidationError(f"That is over {LARGEST_UPLOAD // 10**6} MB. Check it with the command.")
        return self.cleaned_data["export"]


class DestinationForm(TenantForm):
    mail = forms.EmailField(label="By mail to", required=False, max_length=254)
    webhook = forms.ChoiceField(label="Or to a webhook", help_text="Add it under Connections first.", required=False)
    every = forms.TypedChoiceField(
        label="How often, at most", choices=list(INTERVALS.items()), coerce=lambda each: timedelta(seconds=int(each))
    )

    def __init__(self, request: HttpRequest, person: Person) -> None:
        super().__init__(request, person, {"every": 3_600})
        names = Connection.objects.filter(tenant=person.tenant_id, kind="webhook").values_list("name", flat=True)
        field: Any = self.fields["webhook"]
        field.choices = [("", "None"), *((name, name) for name in sorted(names))]

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["mail"]) == bool(self.cleaned_data["webhook"]):
            raise forms.ValidationError("Give either an email address or a webhook.")


class RemovalForm(TenantForm):
    destination = forms.IntegerField(widget=forms.HiddenInput)
