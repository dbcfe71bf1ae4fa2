"""What people write in a dispute. Each form acts on a row, which says whose it is."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest

from connectors.records import facts
from decisions.disputes.actions import LONGEST_TEXT
from decisions.refusals import Refusal
from inbox.forms import StorableText


class WordsForm(forms.Form):
    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.status = 400 if self.is_bound else 200  # of a page that shows it

    def submit(self, act: Callable[..., Any]) -> bool:
        """Calls `act` with the values by name. A refusal becomes an error of the form, which keeps what was typed."""
        try:
            if self.is_valid():
                self.result = act(**self.cleaned_data)
        except Refusal as refusal:
            self.add_error(None, str(refusal))
            self.status = refusal.status
        return self.is_valid()


class ObjectionForm(WordsForm):
    text = StorableText(
        label="What is wrong?", max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 4, "autofocus": True})
    )


class StepForm(WordsForm):
    do = forms.ChoiceField(choices=[(each, each) for each in ("reply", "correct", "stand", "withdraw", "appeal")])
    text = StorableText(label="Your words", required=False, max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 3}))
    replacement = StorableText(
        label="What is true instead?",
        help_text="Optional. If you agree, this is noted in its place.",
        required=False,
        max_length=facts.LONGEST_TEXT,
        widget=forms.Textarea({"rows": 2}),
    )
