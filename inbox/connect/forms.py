from typing import Any, cast

from django import forms
from django.http import HttpRequest
from django.utils import timezone

from decisions.refusals import Refusal, TooLate
from inbox.admin import changing
from inbox.admin.conflicts import ChangedMeanwhile, fingerprint
from inbox.admin.forms import fields
from inbox.admin.sections import AGENTS
from inbox.connect import keys
from inbox.tenant_form import TenantForm
from org import tokens
from org.models import Agent, Person
from policy.mistakes import BadFile


class NewAgentForm(TenantForm):
    name = fields.Name("Name a new agent", example="support-bot")

    def save(self) -> Agent | None:
        return self.person.tenant.agents.get(name=self.cleaned_data["name"]) if self.submit(self._add) else None

    def _add(self, given: dict[str, Any]) -> None:
        name, absent = given["name"], fingerprint(None)
        try:
            changing.save_entry(self.person, AGENTS, name, {"name": name}, seen=absent, reason="", now=timezone.now())
        except ChangedMeanwhile:
            raise TooLate(f"There is already an agent named {name}. Pick it below, or choose another name.") from None
        except BadFile as error:
            raise Refusal(f"The set-up has a mistake, so nothing was added. {error}") from None


class NewKeyForm(TenantForm):
    seen = forms.IntegerField(widget=forms.HiddenInput)
    secret = ""

    def save(self, agent: Agent) -> None:
        def make(given: dict[str, Any]) -> None:
            self.secret = keys.make(self.person, agent, seen=given["seen"], now=timezone.now())

        self.submit(make)


class SuspendedForm(TenantForm):
    chosen: "forms.ModelMultipleChoiceField[Any]" = forms.ModelMultipleChoiceField(
        None,
        to_field_name="label",
        error_messages={"required": "Tick at least one token.", "invalid_choice": keys.NO_LONGER_SUSPENDED},
    )
    verdict = forms.ChoiceField(choices=[(each, each) for each in ("reinstated", "revoked")], widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, person: Person) -> None:
        super().__init__(request, person)
        found = tokens.suspended(person.tenant, now=timezone.now()).select_related("agent", "person")
        self.tokens = found.order_by("agent__name", "person__name", "id")
        cast(forms.ModelMultipleChoiceField, self.fields["chosen"]).queryset = self.tokens

    def save(self) -> bool:
        def review(given: dict[str, Any]) -> None:
            keys.review(self.person, given["chosen"], reinstates=given["verdict"] == "reinstated", now=timezone.now())

        return self.submit(review)
