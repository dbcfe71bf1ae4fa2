from typing import get_args

from inbox.admin.forms import fields
from inbox.admin.forms.base import Entry
from inbox.admin.forms.entry import EntryForm, Panel
from policy.fields import Visibility

SEEN_BY = dict(
    zip(get_args(Visibility), ("One person", "A team", "The organisation", "Outsiders", "The public"), strict=True)
)


class ActionForm(EntryForm):
    name = fields.Name("Name", "Agents propose it by this.", example="order.refund")
    title = fields.Text("Title", "Reviewers see this.", example="Refund an order", required=True)
    description = fields.Prose("Description", "Optional. What the tool does.")
    gate = fields.Choice("Gate", blank="The owners", among="gates")
    family = fields.Text("Family", "Trust is earned by family. Default: the name up to its first dot.")
    params = fields.Mapping("Params", "A JSON Schema, in YAML or JSON.", example="type: object", required=True)
    target = fields.Code(
        "Target",
        "Optional. CEL. One decision at a time acts on a target. Empty: only those with the same params take turns.",
        example='"order:" + params.order_id',
    )
    subject = fields.Code("Who it is about", "Optional. CEL that gives an email.")

    amount = fields.Code("Amount", "CEL, in minor units.", default="0")
    currency = fields.Code("Currency", "CEL. Default: the organisation’s.")
    people = fields.Code("People affected", "CEL: a number, or a list of emails.", default="1")
    visibility = fields.Choice("Who sees the effect", choices=SEEN_BY)
    reversibility = fields.Fraction("How hard to undo", "From 0, no trace, to 1, impossible.", required=True)
    window = fields.Span("Time to undo", "Above 0.3, it is held back for this long.", example="1 hour")
    hold_when = fields.Code("Also held back if", "Optional. CEL.")
    hold_for = fields.Span("It is then held for", example="2 minutes")
    compensator__action = fields.Choice("Undone by", blank="It cannot be undone", among="actions")
    compensator__params = fields.Code("Params of the undo", "CEL.", example="params")

    connection = fields.Choice("Connection", blank="None: the agent runs its own tool", among="connections")
    tool = fields.Text("Tool", "On an MCP server, in place of a method and a path.")
    write__method = fields.Choice("Method", blank="None", choices={m: m for m in ("POST", "PUT", "PATCH", "DELETE")})
    write__path = fields.Code("Path", "Each `{…}` is CEL.", example="/orders/{params.order_id}/refunds")
    write__body = fields.Code("Body", "CEL.", example="params")
    dry_run = fields.Mapping("Dry run", "Optional. `method`, `path` and `body` of a request that only simulates it.")
    each = fields.Mapping("For each recipient", "For a group message: `of`, `action`, `params` and `correction`.")
    lookup__path = fields.Code("Lookup path", "Optional. Finds a write whose reply was lost.", example="/effects/{key}")
    lookup__settles = fields.Span("A write shows there within", example="5 minutes")
    report_within = fields.Span("The agent reports within", "With no connection.", default="5 minutes")
    purpose = fields.Text("Purpose", "Only for an action that reads and never writes.")

    reads = fields.Mapping(
        "Reads",
        "A path for each name, in order. `other:/path` reads from another connection.",
        example="order: /orders/{params.order_id}",
    )
    depends_on = fields.Lines("An approval depends on", "CEL, one on each line.", example="world.order.status")
    fresh_for = fields.Span("Facts stay fresh for", default="15 minutes")
    require = fields.Yaml(
        "Requirements",
        "A list, each with `that` (CEL) and `else` (the refusal), and optionally `wait`, `unless` and `instead`.",
    )
    evidence = fields.Yaml(
        "Evidence", "A list, each with `name`, and optionally `present`, `supports`, `as_of` and `fresh_for`."
    )

    read_back = fields.Mapping("Reads afterwards", "They may use `result`.", example="message: /messages/{result.id}")
    then = fields.Yaml("What follows its success", "A list, each with `action`, `params` (CEL) and optionally `when`.")
    expect = fields.Lines("Expected result", "CEL over `before`, `after` and `result`, one on each line.", wide=True)
    may_change = fields.Lines("What may change", "Paths, one on each line. Empty: anything may.", wide=True)
    frozen = fields.Flag("Nothing that was read may change")
    outcome__after = fields.Span("Check again after", example="1 day")
    outcome__at = fields.Code("Or check again at", "CEL that gives a time.")
    outcome__that = fields.Code("It went well if", "CEL.")

    outreach = fields.Flag("It is a message to people", "Message limits and quiet hours apply.")
    quiet_waiver = fields.Code("Quiet hours are waived if", "CEL.")
    money = fields.Lines("Values shown as money", "Paths, one on each line.", example="order.total")
    repeatable = fields.Flag("The same proposal may be repeated within a day")
    sensitive = fields.Lines("More values to mask", "Paths, one on each line.", example="order.recipient")

    message__text = fields.Text("Param that holds the text", example="body")
    message__channel = fields.Text("Channel", example="email")
    message__to = fields.Code("Recipient", "CEL.", example="world.ticket.email")
    message__attachments = fields.Code("Attachments", "CEL.")
    message__draft = fields.Code("Earlier draft", "CEL. Reviewers see what differs from it.")
    message__customer_wrote = fields.Code("What the customer wrote", "CEL. Details in it may be repeated back.")
    message__templates = fields.Mapping(
        "Templates", "CEL for each. A standing authorization then covers no other wording."
    )

    tags = fields.Code("Tags that it sets or removes", "CEL. Default: the params `tag`, `tags`, `label` and `labels`.")
    audit = fields.Choice("Spot checks at", blank="None", among="gates")
    holding_reply__action = fields.Choice("Holding reply", "When people are slow.", blank="None", among="actions")
    holding_reply__params = fields.Code("Params of the holding reply", "CEL.")

    panels = (
        Panel("The action", "name title description gate family params target subject"),
        Panel(
            "Impact",
            "amount currency people visibility reversibility window hold_when hold_for "
            "compensator__action compensator__params",
        ),
        Panel(
            "How it runs",
            "connection tool write__method write__path write__body dry_run each lookup__path "
            "lookup__settles report_within purpose",
            folded=True,
        ),
        Panel("Before it runs", "reads depends_on fresh_for require evidence", folded=True),
        Panel(
            "After it runs",
            "read_back expect may_change frozen outcome__after outcome__at outcome__that then",
            folded=True,
        ),
        Panel("Outreach and display", "outreach quiet_waiver money sensitive repeatable", folded=True),
        Panel(
            "A message to a customer",
            "message__text message__channel message__to message__attachments message__draft message__customer_wrote "
            "message__templates",
            folded=True,
        ),
        Panel("Review", "tags audit holding_reply__action holding_reply__params", folded=True),
    )

    def before_showing(self, entry: Entry) -> Entry:
        shown = {name: value for name, value in entry.items() if (name, value) != ("compensator", "irreversible")}
        # An empty list and no list mean opposite things, and an empty box can't tell them apart.
        return shown | {"frozen": True, "may_change": None} if entry.get("may_change") == [] else shown

    def before_saving(self, entry: Entry) -> Entry:
        if entry.pop("frozen", None):
            entry["may_change"] = []
        return entry | {"compensator": entry.get("compensator", "irreversible")}

    def clean_frozen(self) -> bool | None:
        if self.cleaned_data["frozen"] and self.cleaned_data.get("may_change"):
            self.add_error("may_change", "Empty this, or untick the box below.")
        return self.cleaned_data["frozen"]
