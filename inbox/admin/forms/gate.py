from inbox.admin.forms import fields
from inbox.admin.forms.entry import EntryForm, Panel

KINDS = {
    "G2": "Store credit (G2)",
    "G3": "Outbound messages (G3)",
    "G4": "Exceptions (G4)",
    "G5": "Advice, not approval (G5)",
    "G6": "Spot checks, not approval (G6)",
}


class GateForm(EntryForm):
    name = fields.Name("Name", example="refunds")
    kind = fields.Choice("Kind", blank="Decisions (G1)", choices=KINDS)
    reviewers = fields.Text("Reviewers", "A group of people. Empty: only the owners.", example="leads")
    expiry = fields.Span("Time to answer", default="1 day")
    backup = fields.Text("Backup", "The group that is asked when time runs out. Empty: it expires.")
    adjudicator = fields.Choice("Settles disagreements", blank="The owners", among="people")
    separation = fields.Flag("Whoever edits a proposal may not approve it")

    panels = (Panel("The gate", "name kind reviewers expiry backup adjudicator separation"),)
