"""What a page posts. A value that Postgres or a receipt could not hold is an error in the form."""

from typing import Any

from django import forms

from decisions.models import Response
from decisions.responses import LONGEST_REASON, Answer
from decisions.settling import Resolution
from policy import ijson


class StorableText(forms.CharField):
    def to_python(self, value: Any) -> str:
        text = (super().to_python(value) or "").replace("\r\n", "\n")
        try:
            ijson.check(text)
        except ijson.UnfitJSON:
            raise forms.ValidationError("This holds a character that cannot be stored.") from None
        return text


def _note() -> StorableText:
    too_long = f"A note can be up to {LONGEST_REASON:,} characters."
    return StorableText(
        label="Note",
        help_text="Optional.",
        required=False,
        max_length=LONGEST_REASON,
        error_messages={"max_length": too_long},
        widget=forms.Textarea({"rows": 2}),
    )


class DigestForm(forms.Form):
    digest = forms.RegexField(r"\A[0-9a-f]{64}\Z")
    reason = _note()

    def answer(self, kind: str, params: dict[str, Any] | None = None) -> Answer:
        given = self.cleaned_data
        return Answer(Response.Kind(kind), given["digest"], Response.Channel.BROWSER, given["reason"], params)


class AnswerForm(DigestForm):
    response = forms.ChoiceField(choices=[(kind, kind) for kind in Response.Kind if kind != Response.Kind.EDIT])


class SettleForm(forms.Form):
    resolution = forms.TypedChoiceField(choices=[(each, each) for each in Resolution], coerce=Resolution)
    reason = _note()


def complaint(form: forms.BaseForm) -> str:
    """Of a form whose only typed field is its note."""
    return " ".join(map(str, form.errors.get("reason", []))) or "That form was incomplete. Please try again."
