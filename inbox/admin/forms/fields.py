"""Form fields for the values of a tenant file. Each cleans to the JSON that the file would hold, or to None."""

import re
from datetime import timedelta
from textwrap import dedent
from typing import Any

from django import forms
from django.utils.datastructures import MultiValueDict
from pydantic import TypeAdapter, ValidationError

from inbox.display import money, times
from policy import fields, ijson, yaml_text
from policy.mistakes import Mistake

LONGEST_TEXT = 100_000
MOST_PEOPLE_LISTED = 200  # past that, an email is typed
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_SPAN_PART = re.compile(r"([0-9]{1,6}) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?")
_TIMEDELTA = TypeAdapter(timedelta)
_NAME: TypeAdapter[str] = TypeAdapter(fields.Name)
_CODE = {"class": "mono", "spellcheck": "false", "autocapitalize": "none", "autocomplete": "off"}


class Text(forms.CharField):
    is_wide = False

    def __init__(
        self, label: str, help_text: str = "", *, example: str = "", default: str = "", wide: bool = False, **more: Any
    ) -> None:
        """`default` words what an empty field means."""
        more.setdefault("required", False)
        super().__init__(label=label, help_text=help_text, **more)
        self.is_wide = wide or self.is_wide
        if example or default:
            self.widget.attrs["placeholder"] = default or f"e.g. {example}"

    def clean(self, value: Any) -> Any:
        text = super().clean(value).replace("\r\n", "\n")
        if len(text) > LONGEST_TEXT:
            raise forms.ValidationError(f"This can be up to {LONGEST_TEXT:,} characters.")
        return self.read(text) if text.strip() else None

    def read(self, text: str) -> Any:
        return text

    def show(self, value: Any) -> str:
        return str(value)


class Name(Text):
    def __init__(self, label: str, help_text: str = "", **more: Any) -> None:
        super().__init__(label, help_text, required=True, widget=forms.TextInput(_CODE), **more)

    def read(self, text: str) -> str:
        try:
            return _NAME.validate_python(text)
        except ValidationError:
            raise forms.ValidationError("Use up to 100 letters, digits, dots and hyphens, with no spaces.") from None


class Email(Text):
    widget = forms.EmailInput({"autocomplete": "off"})

    def read(self, text: str) -> str:
        return text.lower()


class Prose(Text):
    widget = forms.Textarea({"rows": 2})
    is_wide = True


class Code(Text):
    """CEL, or a path. A one-line input would drop the line breaks that a file may have put in it."""

    widget = forms.Textarea(_CODE | {"rows": 1})


class Lines(Text):
    widget = forms.Textarea(_CODE | {"rows": 2})

    def read(self, text: str) -> list[str]:
        return [line.strip() for line in text.split("\n") if line.strip()]

    def show(self, value: list[str]) -> str:
        return "\n".join(item.replace("\n", " ") for item in value)


class Yaml(Text):
    widget = forms.Textarea(_CODE | {"rows": 3})
    is_wide = True

    def __init__(self, label: str, help_text: str = "", **more: Any) -> None:
        super().__init__(label, help_text, strip=False, **more)  # the first line's indent has meaning

    def read(self, text: str) -> Any:
        try:
            return yaml_text.loads(text, aliases=False)
        except ijson.UnfitJSON as error:
            raise forms.ValidationError(Mistake(error.path, str(error)).describe()) from None

    def show(self, value: Any) -> str:
        return dedent(yaml_text.dumps(value)).rstrip("\n")


class Mapping(Yaml):
    def read(self, text: str) -> dict[str, Any]:
        if not isinstance(value := super().read(text), dict):
            raise forms.ValidationError("Write one `name: value` on each line.")
        return value


class Whole(Text):
    widget = forms.TextInput({"inputmode": "numeric"})

    def read(self, text: str) -> int:
        if not re.fullmatch("[0-9]{1,15}", text):
            raise forms.ValidationError("Write a whole number, with no separators.")
        return int(text)


class Fraction(Text):
    widget = forms.TextInput({"inputmode": "decimal"})

    def read(self, text: str) -> float:
        try:
            if 0 <= (number := float(text)) <= 1:
                return number
        except ValueError:
            pass
        raise forms.ValidationError("Write a number from 0 to 1, such as 0.8.")


class Money(Text):
    widget = forms.TextInput({"inputmode": "decimal"})
    currency: str  # set by the form

    def read(self, text: str) -> int:
        try:
            return money.parse(text, self.currency)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def show(self, value: int) -> str:
        return money.in_major_units(value, self.currency)


class Span(Text):
    """Words such as "1 hour 30 minutes", or ISO 8601 as in the file."""

    def read(self, text: str) -> str:
        if text.startswith("P"):
            return text
        words = " ".join(text.lower().split())
        if len(words) > 100 or _SPAN_PART.sub("", words):
            raise forms.ValidationError("Write a length of time, such as 30 seconds, 4 hours or 2 days.")
        seconds = sum(int(count) * _SECONDS[unit[0]] for count, unit in _SPAN_PART.findall(words))
        return _TIMEDELTA.dump_python(timedelta(seconds=seconds), mode="json")

    def show(self, value: str) -> str:
        span = _TIMEDELTA.validate_python(value)
        return times.exactly(span) if span and not span.microseconds else value


class TimeOfDay(Text):
    def show(self, value: str) -> str:
        return value.removesuffix(":00") if len(value) == len("21:00:00") else value


class Flag(forms.BooleanField):
    is_wide = True

    def __init__(self, label: str, help_text: str = "") -> None:
        super().__init__(label=label, help_text=help_text, required=False)

    def clean(self, value: Any) -> bool | None:
        return super().clean(value) or None


class Choice(forms.TypedChoiceField):
    """`blank` words what leaving it out means. `among` names a section of the file whose entries it offers."""

    def __init__(self, label: str, help_text: str = "", *, blank: str = "", among: str = "", **more: Any) -> None:
        super().__init__(label=label, help_text=help_text, required=not blank, empty_value=None, **more)
        self.blank, self.among = blank or "Choose…", among

    def offer(self, labels: dict[str, str]) -> None:
        if self.among == "people" and len(labels) > MOST_PEOPLE_LISTED:
            self.widget = forms.EmailInput(
                {"autocomplete": "off", "placeholder": f"An email. Empty: {self.blank.lower()}"}
            )
            self.error_messages["invalid_choice"] = "Nobody here has the email %(value)s."
        self.choices = list(({"": self.blank} | labels).items())

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value) or ""
        return text.strip().lower() if self.among == "people" else text


class _ActionPicker(forms.CheckboxSelectMultiple):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        # The box for patterns shares its name with the checkboxes.
        given = data.getlist(name) if isinstance(data, MultiValueDict) else []
        return list(dict.fromkeys(glob for text in given for glob in text.replace(", ", " ").split()))


class Actions(forms.Field):
    """Names and patterns."""

    widget = _ActionPicker
    is_wide = True
    default_error_messages = {"required": "Choose an action, or write a pattern."}
    titles: dict[str, str]  # set by the form

    def clean(self, value: Any) -> list[str] | None:
        return super().clean(value) or None
