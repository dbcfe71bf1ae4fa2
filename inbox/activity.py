"""Searches the decisions that a person may see, newest first."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.db.models import Exists, JSONField, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Replace
from django.http import QueryDict

from decisions import access
from decisions.models import Decision
from inbox import findable
from inbox.display import wording
from inbox.forms import StorableText
from inbox.insights import index, totals
from inbox.insights.period import DaysForm
from inbox.models import Measured
from inbox.summaries import slim
from org.models import Agent, Person
from policy import store

PAGE_SIZE = 50
MOST_WORDS = MOST_MARKS = 10
FILTERS = ("q", "state", "action", "agent", "standing", "counted")


class Search(forms.Form):
    q = StorableText(label="Search", required=False, max_length=200, widget=forms.SearchInput)
    state = forms.ChoiceField(label="Status", required=False)
    # Free text, because a link may name an action or an agent that has since been dropped.
    action = StorableText(required=False, max_length=255, widget=forms.Select)
    agent = StorableText(required=False, max_length=100, widget=forms.Select)
    standing = StorableText(required=False, max_length=100, widget=forms.HiddenInput)
    before = forms.UUIDField(required=False)

    def __init__(self, person: Person, query: QueryDict) -> None:
        super().__init__(query)
        self._person = person
        self._titles = {name: each.definition.title for name, each in store.current(person.tenant).actions.items()}
        self._agents = list(Agent.objects.filter(tenant=person.tenant_id).values_list("name", flat=True))
        # Of a link from /insights.
        self.counted, self.period = query.getlist("counted"), DaysForm(person.tenant, query)
        titles = list(self._titles.values())
        actions = {
            name: title if titles.count(title) == 1 else f"{title} ({name})" for name, title in self._titles.items()
        }
        self._offer("state", "Any status", {state: words.label for state, words in wording.STATES.items()})
        self._offer("action", "Any action", actions)
        self._offer("agent", "Any agent", {name: name for name in self._agents})
        self.fields["q"].widget.attrs["placeholder"] = "Target, case, action or the agent’s aim"

    def _offer(self, name: str, anything: str, labels: dict[str, str]) -> None:
        field = self.fields[name]
        options = [("", anything), *sorted(labels.items(), key=lambda option: option[1])]
        if isinstance(field, forms.ChoiceField):
            field.choices = options
        else:
            field.widget.choices = options

    @property
    def is_filtering(self) -> bool:
        return any(self.data.get(name) for name in FILTERS)

    def clean(self) -> None:
        is_storable = all(mark.isprintable() for mark in self.counted)
        if self.counted and not (is_storable and len(self.counted) <= MOST_MARKS and self.period.is_valid()):
            raise forms.ValidationError("This is not a link that Insights made.")

    def older(self, than: UUID | None, count: int) -> list[Decision]:
        """Ids rise with time, so a page starts where the last one ended, whatever has arrived since."""
        if self.counted:
            end = totals.first_id_after(self.period.days)
            than = min(than or end, end)
        return index.newest(self._person, self._matches(), self._indexed(), than, count)

    def _indexed(self) -> Q:
        given = self.cleaned_data
        facets = [index.mark(name, given[name]) for name in ("state", "action", "agent", "standing") if given[name]]
        words = Q(*map(self._indexed_word, given["q"].split()[:MOST_WORDS]))
        filtered = Q(marks__contains=facets) if facets else Q()
        return words & filtered & self._counted()

    def _indexed_word(self, word: str) -> Q:
        actions, agents = self._named_by(word)
        found = index.having(word, actions) | _having_id(word)
        return found | Q(marks__overlap=[index.mark("agent", name) for name in agents]) if agents else found

    def _named_by(self, word: str) -> tuple[list[str], list[str]]:
        """The actions that have it in their titles, and the agents that have it in their names."""
        folded = word.casefold()
        actions = [name for name, title in self._titles.items() if folded in title.casefold()]
        return actions, [name for name in self._agents if folded in name.casefold()]

    def _counted(self) -> Q:
        return totals.scope(self._person) & totals.having(self.counted, self.period.days) if self.counted else Q()

    def _matches(self) -> QuerySet[Decision]:
        given, found = self.cleaned_data, access.visible(self._person)
        exact = {"state": given["state"], "action": given["action"], "agent__name": given["agent"]}
        found = found.filter(**{column: value for column, value in exact.items() if value})
        if given["standing"]:
            found = _covered_by(found, given["standing"])
        if self.counted:
            found = found.filter(Exists(Measured.objects.filter(self._counted(), pk=OuterRef("pk"))))
        return slim(found.filter(*map(self._mentions, given["q"].split()[:MOST_WORDS]))).order_by("-id")

    def _mentions(self, word: str) -> Q:
        """No more than `_indexed_word` finds, so that a decision's age makes no difference."""
        actions, agents = self._named_by(word)
        written = Q(action__in=actions)
        if index.keys_of(word):
            written |= findable.shown(store.current(self._person.tenant), word, whole=True)
        return Q(agent__name__in=agents) | _having_id(word) | Q(written, erased_at=None)


def _having_id(word: str) -> Q:
    with suppress(ValueError):
        return Q(pk=UUID(word))
    return Q()


def _covered_by(decisions: QuerySet[Decision], standing: str) -> QuerySet[Decision]:
    # The column is text, and may hold a NUL that jsonb refuses.
    storable = Replace("precheck__result", Value(r"\u0000"), Value(r"\ufffd"), output_field=TextField())
    is_covered = Q(checked__contains={"authority": {"kind": "standing", "id": standing}})
    return decisions.alias(checked=Cast(storable, JSONField())).filter(is_covered, quorum=0)
