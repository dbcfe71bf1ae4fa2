"""Actions about a person, as that person is shown them. The page, the search and the download all use this."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import IContains

from decisions import rating
from decisions.disputes.access import actions_about
from decisions.models import Decision, Dispute, Event, Mention
from inbox.display import wording
from inbox.display.values import Field, Values, as_json
from inbox.me.discretion import Discretion
from inbox.summaries import Summary, with_wording
from org.compiled import among_few
from org.models import Person
from policy import store
from policy.definitions import ActionDefinition, Class

MOST_SEARCHED = 2_000  # for one page, so that a long history costs no more than a short one
RETRACTED = wording.Words("Retracted", "warning", "It was done, and then taken back.")
IN_CONFIDENCE = "Someone asked about this in confidence, so their words are not shown."
ANOTHERS = "This is mainly about someone else, so only your part is shown."
MARKS = {"outcome.positive": "useful", "outcome.negative": "not useful"}


@dataclass(frozen=True)
class Action:
    person: Person
    decision: Decision
    dispute: Dispute | None = None
    mark: str = ""  # what they said of it, if it was feedback

    @property
    def title(self) -> str:
        return self._definition.title if self._definition else "An action that is not registered"

    @property
    def words(self) -> wording.Words:
        words = wording.words_for(self.decision)
        return RETRACTED if words == wording.UNDONE else words

    @property
    def authority(self) -> str:
        return Summary(self.decision, self.title, "", self.words).authority

    @cached_property
    def hidden_because(self) -> str:
        decision = self.decision
        if decision.request:
            if decision.request.person_id != self.person.id:
                return IN_CONFIDENCE
        elif decision.proposal.get("requested_by_human") and decision.policy_class in (Class.HUMAN_ONLY, Class.DENY):
            return IN_CONFIDENCE
        return ANOTHERS if decision.subject not in ("", self.person.email) else ""

    @cached_property
    def reason(self) -> str:
        return self._told(self.decision.intent)

    @cached_property
    def rationale(self) -> str:
        rationale = self.decision.proposal.get("rationale")
        return self._told(rationale.get("summary", "") if isinstance(rationale, dict) else rationale or "")

    @property
    def findings(self) -> list[str]:
        return list(filter(None, map(self._told, self.decision.reasons)))

    @cached_property
    def params(self) -> dict[str, Any]:
        return self._mask.value(self._own_params, ("params",))

    @property
    def fields(self) -> list[Field]:
        own = self._own_params
        return Values(self.decision, self._definition, self._mask).params(own) if own else []

    @property
    def may_mark(self) -> bool:
        return rating.is_feedback_to(self.person, self.decision) and rating.is_unlabelled(self.decision)

    def mentions(self, words: Iterable[str]) -> bool:
        shown = " ".join((self.title, self.decision.agent.name, self.reason, self.rationale, as_json(self.params)))
        return all(word.casefold() in shown.casefold() for word in words)

    def _told(self, text: str) -> str:
        return "" if self.hidden_because else self._mask.text(text)

    @property
    def _own_params(self) -> dict[str, Any]:
        if self.hidden_because == IN_CONFIDENCE:
            return {}
        return self._mask.own_part(self.decision.params, is_anothers=bool(self.hidden_because))

    @cached_property
    def _definition(self) -> ActionDefinition | None:
        version = self.decision.action_version_id
        return store.version(version).definition if version else None

    @cached_property
    def _mask(self) -> Discretion:
        mask = Discretion(self.person, self._definition.sensitive if self._definition else ())
        mask.learn(self.decision.params, ("params",))
        return mask


class Page(NamedTuple):
    actions: list[Action]
    older: UUID | None  # the next page's `before`


def whole(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    return with_wording(decisions).select_related("agent", "request").defer("supplied", "observed", "changes")


def shown_to(person: Person, decisions: list[Decision]) -> list[Action]:
    disputes = Dispute.objects.filter(person=person, decision__in=decisions).exclude(state=Dispute.State.WITHDRAWN)
    by_decision = {each.decision_id: each for each in disputes.select_related("resolver")}
    marked = Event.objects.filter(decision__in=[each for each in decisions if each.outcome], person=person)
    marks = dict(marked.filter(kind__in=MARKS).values_list("decision", "kind"))
    return [Action(person, each, by_decision.get(each.id), MARKS.get(marks.get(each.id, ""), "")) for each in decisions]


def page(person: Person, size: int, before: UUID | None = None, words: Iterable[str] = ()) -> Page:
    """Newest first."""
    theirs = Mention.objects.filter(Q(decision__lt=before) if before else Q(), tenant=person.tenant_id)
    stretch = theirs.filter(email=person.email).order_by("-decision_id").values_list("decision", flat=True)
    likely = actions_about(person).filter(among_few("id", stretch[:MOST_SEARCHED]))
    for word in words:
        likely = likely.filter(_may_mention(person, word))
    ids = list(likely.order_by("-id").values_list("id", flat=True)[: size + 1])
    found = shown_to(person, list(whole(Decision.objects.filter(id__in=ids[:size])).order_by("-id")))
    older = ids[size - 1] if len(ids) > size else None
    if older is None and len(beyond := list(stretch[MOST_SEARCHED - 1 : MOST_SEARCHED + 1])) == 2:
        older = beyond[0]
    # What is hidden must not be found either.
    return Page([each for each in found if each.mentions(words)] if words else found, older)


def _may_mention(person: Person, word: str) -> Q:
    actions = store.current(person.tenant).actions.values()
    titled = [each.name for each in actions if word.casefold() in each.definition.title.casefold()]
    in_json = (IContains(Cast(column, TextField()), word) for column in ("params", "proposal"))
    return Q(*in_json, action__in=titled, intent__icontains=word, agent__name__icontains=word, _connector=Q.OR)
