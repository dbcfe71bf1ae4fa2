from inbox.admin.forms import fields
from inbox.admin.forms.base import Entry
from inbox.admin.forms.entry import EntryForm, Panel
from policy.definitions import NIGHT


class BudgetsForm(EntryForm):
    key = None

    model__per_day = fields.Money("In a day", default="No limit")
    model__per_person_month = fields.Money("About one person, in 30 days", default="No limit")
    outreach__per_day = fields.Whole("Messages a day", default="Four for each person")
    outreach__per_person_day = fields.Whole("To any one person", default="3")
    quiet_hours__from = fields.TimeOfDay("Quiet from")
    quiet_hours__until = fields.TimeOfDay("Quiet until")
    quiet_hours__unless = fields.Code("Unless", "Optional. A condition in CEL.", wide=True)
    max_hold = fields.Span("Longest wait", "After this it is cancelled.", default="1 day")

    panels = (
        Panel("Model spend", "model__per_day model__per_person_month", "Past it, only urgent proposals go on."),
        Panel("Messages", "outreach__per_day outreach__per_person_day", "For actions that are marked as messages."),
        Panel(
            "Quiet hours",
            "quiet_hours__from quiet_hours__until quiet_hours__unless",
            "Messages wait, by the clock of each person that they reach. Empty all three for no quiet hours.",
        ),
        Panel("Waiting", "max_hold"),
    )

    # In a file, no mention of quiet hours means the night, and null means none.
    def before_showing(self, entry: Entry) -> Entry:
        return {"quiet_hours": NIGHT.as_json()} | entry

    def before_saving(self, entry: Entry) -> Entry:
        return {"quiet_hours": None} | entry


class EnvelopeForm(EntryForm):
    name = fields.Name("Name", example="refunds")
    actions = fields.Actions(label="Counts")
    total = fields.Money("Limit", required=True)
    per = fields.Span("In any period of", example="30 days", required=True)
    hard = fields.Flag("Block what would overspend it", "Otherwise a person is asked.")

    panels = (Panel("The budget", "name actions total per hard"),)


class QuotaForm(EntryForm):
    name = fields.Choice("Connection", among="connections")
    calls = fields.Whole("Calls", required=True)
    per = fields.Span("In any period of", example="1 minute", required=True)

    panels = (Panel("The quota", "name calls per"),)
