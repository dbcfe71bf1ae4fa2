"""What an owner fills in to let operators read receipts in full."""

from datetime import datetime, time, timedelta
from uuid import UUID

from django import forms
from django.utils import timezone

from decisions.incidents import Scope
from inbox.audit.forms import Period
from inbox.forms import StorableText
from inbox.tenant_form import LONGEST_REASON, TenantForm

HOURS = {1: "1 hour", 4: "4 hours", 24: "1 day", 72: "3 days"}
MOST_DECISIONS = 50


class IncidentForm(TenantForm, Period):
    reason = StorableText(label="Why", help_text="It goes on the receipt.", max_length=LONGEST_REASON)
    decisions = StorableText(
        label="Decisions",
        help_text="Their ids or addresses, one a line.",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
    )
    case = StorableText(label="Case", required=False, max_length=255)
    subject = forms.EmailField(label="About this person", help_text="Their email.", required=False, max_length=254)
    lasts = forms.TypedChoiceField(
        label="For how long", choices=list(HOURS.items()), coerce=lambda each: timedelta(hours=int(each))
    )

    field_order = ["reason", "decisions", "case", "subject", "first", "last", "lasts"]

    def clean_decisions(self) -> list[UUID]:
        given = self.cleaned_data["decisions"].split()
        if len(given) > MOST_DECISIONS:
            raise forms.ValidationError(f"Name up to {MOST_DECISIONS}, or give a case or a period.")
        try:
            return sorted({UUID(each.partition("?")[0].rpartition("/")[2]) for each in given})
        except ValueError:
            raise forms.ValidationError("One of these is neither a decision’s id nor its address.") from None

    @property
    def scope(self) -> Scope:
        given, zone = self.cleaned_data, timezone.get_current_timezone()
        start = given["first"] and datetime.combine(given["first"], time.min, zone)
        end = given["last"] and datetime.combine(given["last"] + timedelta(days=1), time.min, zone)
        return Scope(given["decisions"], given["case"], given["subject"].lower(), start, end)


class EndForm(TenantForm):
    incident = forms.UUIDField(widget=forms.HiddenInput)
