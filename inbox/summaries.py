"""A decision as one line of a list. Lists never load params, proposals or records."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, QuerySet
from django.db.models.functions import Left

from decisions.models import Decision
from inbox.display import money, wording
from org.models import Person
from policy import store

COLUMNS = (
    *("action", "target", "amount", "currency", "case", "agent__name", "parent", "superseded_by"),
    *("state", "digest", "quorum", "created_at", "deadline", "hold_until", "undo_until"),
)
GIST_LENGTH = 160


@dataclass(frozen=True)
class Summary:
    decision: Decision
    title: str
    amount: str
    words: wording.Words


def with_reversal(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    return decisions.annotate(reversal=F("compensator__state"))


def slim(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    gist = Left("intent", GIST_LENGTH)
    return with_reversal(decisions).select_related("agent").only(*COLUMNS).annotate(gist=gist)


def summarize(person: Person, decisions: Iterable[Decision]) -> list[Summary]:
    actions = store.current(person.tenant).actions
    return [
        Summary(
            decision,
            title=actions[decision.action].definition.title if decision.action in actions else decision.action,
            amount=amount_of(decision),
            words=wording.words_for(decision),
        )
        for decision in decisions
    ]


def amount_of(decision: Decision) -> str:
    return money.formatted(decision.amount, decision.currency) if decision.amount else ""
