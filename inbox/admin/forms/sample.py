from typing import Any

from django import forms

from decisions.replay import Stored
from inbox.admin.forms import fields
from inbox.admin.forms.base import Entry, PartForm
from policy.masks import Mask
from policy.tenant_file.schema import TenantFile


class SampleForm(PartForm):
    action = fields.Choice("Action", among="actions")
    agent = fields.Choice("Agent", among="agents")
    params = fields.Mapping("Params", "YAML or JSON.", example="order_id: A-1042")
    world = fields.Mapping(
        "World", "What the action’s reads would find, by name.", example="order: {status: delivered}"
    )
    self_confidence = fields.Fraction("How sure the agent is", "From 0 to 1. Empty: it doesn’t say.", wide=True)
    familiar = fields.Flag("It has often been done here", "The first three of a kind always go to a person.")

    def sample(self) -> dict[str, Any]:
        return self.cleaned_data | {name: self.cleaned_data[name] or {} for name in ("params", "world")}

    def clean_action(self) -> str:
        if self.cleaned_data["action"] not in self.file.actions:
            raise forms.ValidationError("This action has since been removed. Choose another.")
        return self.cleaned_data["action"]


def sample_from(source: Stored | None, file: TenantFile) -> Entry:
    if source is None:
        return {"self_confidence": 0.9, "familiar": True}
    said = {name: getattr(source.ask, name) for name in ("action", "agent", "params", "self_confidence")}
    action, records = file.actions.get(source.ask.action), dict(source.world.records)
    mask = Mask(action.sensitive if action else ())
    mask.learn(records | {"params": said["params"]})
    return said | {"params": mask.value(said["params"], ["params"]), "world": mask.value(records) or None}
