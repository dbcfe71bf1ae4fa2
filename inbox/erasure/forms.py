from typing import Any

from django import forms

from decisions.erasure.legal_holds import LONGEST_REASON
from decisions.refusals import Refusal
from inbox.admin.forms import fields
from inbox.erasure.naming import whom_of
from org.models import Tenant

_ONE_A_LINE = "One a line: an email address, a phone number, or an id such as `order:1042`."


class WhomForm(forms.Form):
    """Leaves whom it names in `cleaned_data["whom"]`."""

    identifiers = fields.Lines("Known by", _ONE_A_LINE, required=True)
    names = fields.Lines("Names", "Optional, one a line. Each is struck out wherever it is written just so.")

    def __init__(self, tenant: Tenant, data: Any) -> None:
        super().__init__(data)
        self._tenant = tenant

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        try:
            known = given.get("identifiers")
            given["whom"] = whom_of(self._tenant, known, given.get("names") or ()) if known else None
        except Refusal as refusal:
            self.add_error("identifiers", str(refusal))
        return given


class ReasonForm(forms.Form):
    reason = fields.Prose("Reason", "It goes on the receipt.", required=True, max_length=LONGEST_REASON)


class HoldForm(WhomForm, ReasonForm):
    identifiers = fields.Lines("Known by", f"{_ONE_A_LINE} Empty: everyone and everything.")
