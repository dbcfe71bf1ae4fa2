"""A decision as one line of a list. Lists never load params, proposals or records."""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Left

from decisions import veils
from decisions.models import Decision
from decisions.states import UNCLAIMED, Part, State
from inbox.display import money, wording
from org.models import Person
from policy import store
from policy.actions import Action
from policy.definitions import Class
from policy.masks import HIDDEN, masked_text
from policy.precheck import PAUSES
from policy.sensitive import is_sensitive

COLUMNS = (
    *("action", "target", "amount", "currency", "case", "agent__name", "parent", "part", "superseded_by"),
    *("state", "digest", "quorum", "created_at", "deadline", "hold_until", "undo_until"),
    *("next_action_at", "policy_class", "request"),
)
GIST_LENGTH = 160
CUT_DETAIL_LENGTH = 64  # the most that is left of a detail which the database cut in two


@dataclass(frozen=True)
class Summary:
    decision: Decision  # with what its agent wrote masked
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
    reversal = Decision.objects.filter(parent=OuterRef("pk"), part=Part.REVERSAL).values("state")
    return decisions.annotate(reversal=Subquery(reversal), is_paused=is_paused)


def slim(decisions: QuerySet[Decision]) -> QuerySet[Decision]:
    gist = Left("intent", GIST_LENGTH + CUT_DETAIL_LENGTH)
    return with_wording(decisions).select_related("agent").only(*COLUMNS).annotate(gist=gist)


def summarize(person: Person, decisions: Iterable[Decision]) -> list[Summary]:
    actions = store.current(person.tenant).actions
    return [
        Summary(
            masked_row(decision, actions.get(decision.action)),
            title=actions[decision.action].definition.title
            if decision.action in actions
            else masked_text(decision.action),
            amount=amount_of(decision),
            words=wording.words_for(decision),
        )
        for decision in decisions
    ]


def masked_row(decision: Decision, action: Action | None) -> Decision:
    """Without its params and records, a mask can go only by shapes and by the action's definition."""
    loaded = vars(decision)
    shown: dict[str, str] = {
        name: masked_text(loaded[name]) for name in ("action", "target", "case", "gist") if name in loaded
    }
    if "gist" in shown:
        was_cut = len(loaded["gist"]) == GIST_LENGTH + CUT_DETAIL_LENGTH
        shown["gist"] = shown["gist"][: -CUT_DETAIL_LENGTH if was_cut else None][:GIST_LENGTH]
        if action and action.definition.sensitive:
            shown["gist"] = ""
    if action and decision.target and is_target_a_detail(action):
        opening = re.match(r"[\"']([\w :/-]*)[\"']", action.definition.target or "")
        shown["target"] = f"{opening[1] if opening else ''}{HIDDEN}"
    if decision.target.startswith(veils.MARK):
        shown["target"] = ""
    if all(loaded[name] == text for name, text in shown.items()):
        return decision
    vars(decision := copy(decision)).update(shown)
    return decision


def is_target_a_detail(action: Action) -> bool:
    paths = re.findall(r"\b(?:params|world)(?:\.\w+)+", action.definition.target or "")
    return any(is_sensitive(path.split("."), action.definition.sensitive) for path in paths)


def amount_of(decision: Decision) -> str:
    # In a matter that only a person decides, the agent's figure would be a recommendation.
    return money.formatted(decision.amount, decision.currency) if decision.amount and not decision.request_id else ""
