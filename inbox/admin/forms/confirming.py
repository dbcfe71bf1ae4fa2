"""The small forms behind a button."""

from django import forms

from inbox.admin import replays


class ReasonForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    reason = forms.CharField(
        max_length=1_000,
        help_text="It goes into the receipt.",
        error_messages={"required": "Say why, in a few words."},
    )


class PeriodForm(forms.Form):
    days = forms.TypedChoiceField(label="Period", choices=replays.PERIODS, coerce=int)
