from inbox import choices
from inbox.admin.forms import fields
from inbox.admin.forms.base import Entry
from inbox.admin.forms.entry import EntryForm, Panel
from policy.tenant_file.schema import TenantEntry


class TenantForm(EntryForm):
    key = None

    name = fields.Text("Name", required=True)
    timezone = fields.Choice("Time zone", choices=choices.time_zones)
    security_contact = fields.Choice("Security contact", blank="The owners", among="people")
    currency = fields.Choice(
        "Currency", "Changing it converts no amount in a rule or a budget.", choices=choices.currencies
    )
    money_ref = fields.Money("An amount of the highest impact", "Empty: every amount counts as the highest.")
    quorum_limit = fields.Money("Two approvals are needed over", "Empty: no such limit.")
    reauth_above = fields.Money(
        "Approvers confirm who they are over", "Such amounts are approved only in the browser. Empty: no such limit."
    )
    require_mfa = fields.Flag(
        "Everyone needs a second factor",
        "A passkey or an authenticator app. Those with none, you included, set one up at their next page.",
    )
    retention_days = fields.Whole(
        "Erase values older than, in days",
        "At least 30. Erasing can’t be undone, and starts a day after you save. Empty: they are kept for good.",
    )

    panels = (
        Panel("The organisation", "name timezone security_contact"),
        Panel("Money", "money_ref quorum_limit currency"),
        Panel("Sign-in", "reauth_above require_mfa"),
        Panel("Retention", "retention_days"),
    )

    def before_showing(self, entry: Entry) -> Entry:
        return {name: TenantEntry.model_fields[name].default for name in ("timezone", "currency")} | entry

    def weakens_sign_in(self) -> bool:
        was, limit = self.file.tenant, self.cleaned_data["reauth_above"]
        is_raised = was.reauth_above is not None and (limit is None or limit > was.reauth_above)
        return is_raised or (was.require_mfa and not self.cleaned_data["require_mfa"])

    def clean_currency(self) -> str:
        """The amounts beside it are read in the currency that was just chosen."""
        for field in self.fields.values():
            if isinstance(field, fields.Money):
                field.currency = self.cleaned_data["currency"]
        return self.cleaned_data["currency"]
