"""A decision as one line of a list. Lists never load params, proposals or records."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Left

from decisions.models import Decision
from decisions.states import UNCLAIMED, State
from inbox.display import money, wording
from org.models import Person
from policy import store
from policy.definitions import Class
from policy.precheck import PAUSES

COLUMNS = (
    *("action", "target", "amount", "currency", "case", "agent__name", "parent", "superseded_by"),
    *("state", "digest", "quorum", "created_at", "deadline", "hold_until", "undo_until"),
    *("next_action_at", "policy_class", "request"),
)
GIST_LENGTH = 160


@dataclass(frozen=True)
class Summary:
    decision: Decision
    title: str
    amount: str
    words: wording.Words

    @property
    def authority(self) -> str:
        """Of one that went out with nobody asked."""
        decision = self.decision
        if decision.quorum or decision.parent_id or decision.state in (*UNCLAIMED, State.WITHDRAWN, State.SHADOWED):
            return ""
        return "Ran alone" if decision.policy_class == Class.AUTONOMOUS else "Under a standing authorization"


def with_wording(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    """Adds what `wording.words_for` needs beyond the row's small columns."""
    is_paused = Q(*(Q(reasons=[reason]) for reason in PAUSES.values()), _connector=Q.OR)
    return decisions.annotate(reversal=F("compensator__state"), is_paused=is_paused)


def slim(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    gist = Left("intent", GIST_LENGTH)
    return with_wording(decisions).select_related("agent").only(*COLUMNS).annotate(gist=gist)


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
    # In a matter that only a person decides, the agent's figure would be a recommendation.
    return money.formatted(decision.amount, decision.currency) if decision.amount and not decision.request_id else ""
