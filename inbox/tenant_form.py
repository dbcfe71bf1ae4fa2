"""The base of forms that act on the tenant, and not on a row that says whose it is."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest

from decisions.refusals import Changed, Refusal
from inbox.forms import StorableText
from org.models import Person

LONGEST_REASON = 500


class TenantForm(forms.Form):
    tenant = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, person: Person, initial: dict[str, Any] | None = None) -> None:
        posted = request.POST if request.method == "POST" else None
        super().__init__(posted, initial={**(initial or {}), "tenant": person.tenant_id})
        self.person = person
        self.status = 400 if self.is_bound else 200  # of a page that shows it

    def submit(self, act: Callable[[dict[str, Any]], object]) -> bool:
        """Calls `act` with the values if they are valid. A refusal becomes an error of the form."""
        if not self.is_valid():
            if any(field.errors for field in self.hidden_fields()) and not self.non_field_errors():
                self.add_error(None, "That form was incomplete. Reload the page and try again.")
            return False
        try:
            if self.cleaned_data["tenant"] != str(self.person.tenant_id):
                raise Changed("You have moved to another organisation since that page opened, so nothing was changed.")
            act(self.cleaned_data)
        except Refusal as refusal:
            self.add_error(None, str(refusal))
            self.status = refusal.status
        return not self.errors


def reason_field() -> StorableText:
    return StorableText(
        label="Reason", help_text="Optional. It goes on the receipt.", required=False, max_length=LONGEST_REASON
    )
